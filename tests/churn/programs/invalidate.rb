# frozen_string_literal: true

# Makes YJIT throw code away for each common reason, and prints its own counts of the blocks.
class Shape
  def area
    1
  end
end
LIMIT = 1

def measure(shape)
  shape.area
end

def limit
  LIMIT
end

10.times do |round|
  measure(Shape.new)
  Shape.define_method(:area) { round } # method
  3.times { limit }
  Object.send(:remove_const, :LIMIT)
  Object.const_set(:LIMIT, round)
end

def less?(number)
  number < 2
end

less?(1)
Integer.prepend(Module.new { define_method(:<) { |other| super(other) } })

TracePoint.new(:line) { nil }.enable
lost = RubyVM::YJIT.runtime_stats.select { |name, count| name.start_with?('invalidate_') && count.positive? }
puts "{#{lost.sort.map { |name, count| %("#{name.to_s.delete_prefix('invalidate_')}":#{count}) }.join(',')}}"
