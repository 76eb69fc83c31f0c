# frozen_string_literal: true

# Does each kind of work ARGV[0] times, and prints what Ruby's own instruments saw of it.
require 'json'
require 'ostruct'

# Its first definitions are part of start-up.
class Shape
  attr_reader :size

  def area
    1
  end
end
Refused = Class.new(StandardError)

def redefine(value)
  Shape.define_method(:area) { value } # method
end

def open_struct
  # rubocop:disable Style/OpenStructUse
  OpenStruct.new(colour: 1) # library
  # rubocop:enable Style/OpenStructUse
end

def new_constant(index)
  Shape.const_set(:"Limit#{index}", index) # constant
end

def interpolate(index)
  /item#{index % 2}/ # regex
end

def literal(text)
  text.match?(/plain/u) # literal
end

def recode(text)
  text.match?(/either/) # recoded
end

def evaluate
  eval('/inside/.source', binding, __FILE__, __LINE__) # eval
end

def misparse
  eval('1 +* 2', binding, __FILE__, __LINE__) # misparsed
rescue SyntaxError
  nil
end

def refuse
  raise Refused # exception
rescue Refused
  nil
end

def seek
  require 'no/such/library' # missing
rescue LoadError
  nil
end

seen = Hash.new(0)
oracle = TracePoint.new(:raise, :script_compiled) { |event| seen["#{event.event} #{event.lineno}"] += 1 }
oracle.enable do
  Integer(ARGV[0]).times do |index|
    redefine(index)
    open_struct
    new_constant(index)
    interpolate(index)
    literal('plain')
    recode(index.even? ? 'é' : 'é'.b)
    evaluate
    misparse
    refuse
    seek if index < 10
  end
end
puts JSON.generate(seen)
