# frozen_string_literal: true

# One call site that sees more classes than YJIT will chain, and one that sees a single class.
SHAPES = Array.new(12) { |size| Class.new { define_method(:area) { size } }.new }

def steady
  1
end

def sum_areas(rounds)
  index = sum = 0
  sum += SHAPES[index % 12].area + steady while (index += 1) <= 12 * rounds
  sum
end
