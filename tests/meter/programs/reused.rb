# frozen_string_literal: true

# Classes, methods and call sites that are named late, moved, or freed and made again.
GC.disable

def collect
  GC.enable
  GC.start
  GC.compact if GC.respond_to?(:compact) && RUBY_VERSION >= '3'
  GC.disable
end

def use(object)
  object.work
end

# Lends one definition to many classes.
module Source
  def work; end
end

# Its == is called by a send, after the instruction's own check.
class Equal
  def ==(_other)
    true
  end

  def work; end
end

60.times do |number|
  made = Class.new { define_method(:work, Source.instance_method(:work)) }
  object = made.new
  3.times { use(object) }
  Object.const_set("Named#{number}", made)
  3.times { use(object) }
  Object.send(:remove_const, "Named#{number}")

  single = Equal.new
  single.define_singleton_method(:work) { number }
  2.times { use(single) }

  call = number.even? ? 'object.work' : 'object == 1'
  eval("object = Equal.new; 3.times { #{call} }", binding, "made#{number}.rb") # rubocop:disable Security/Eval, Style/EvalWithLocation
  Equal.class_eval('def work; end', "again#{number}.rb") # rubocop:disable Style/EvalWithLocation
  collect if (number % 6).zero?
end
puts 'done'
