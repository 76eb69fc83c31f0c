# frozen_string_literal: true

# Each way into and out of a method.
module Greeting
  def greet
    "#{super}!"
  end

  module_function

  def shared; end
end

# Has a method of each kind.
class Base
  attr_reader :value

  def greet
    'a'
  end

  def ==(other)
    other.nil?
  end

  def method_missing(name, *)
    name == :absent ? 1 : super
  end

  def respond_to_missing?(*)
    true
  end

  define_method(:defined) { |number| number.zero? ? 0 : defined(number - 1) }

  def leaves
    [1, 2].each { |number| return number if number > 1 }
  end

  def throws
    catch(:out) { 2.times { |number| throw :out if number == 1 } }
  end

  def raises
    Integer('x')
  rescue ArgumentError
    nil
  end
end

# Puts a second class through the same sites.
class Derived < Base
  include Greeting
  alias old_greet greet
end

[Base.new, Derived.new].cycle(40) do |object|
  [object.greet, object.absent, object.leaves, object.throws, object.raises, object.value].map(&:to_s)
  [object == 1, object != 1, !object, object.nil?, object.send(:defined, 2), object.method(:greet).call]
    .push(Greeting.shared, "#{object.class} ")
end
Derived.new.old_greet
puts 'done'
