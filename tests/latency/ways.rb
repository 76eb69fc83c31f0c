# frozen_string_literal: true

# Every way in and out of a method. Each span_ method is called 100 times for each way that is listed.
module Mixin
  def span_mixed
    1
  end
end

# Its method is reached by super.
class Base
  def span_inherited
    1
  end
end

# The spans, and their callers.
class Ways < Base
  include Mixin
  attr_reader :span_attribute

  def self.span_single
    1
  end

  def span_inherited
    super + 1
  end

  def span_plain(*, **)
    1
  end

  def span_raises
    raise('out')
  end

  def span_throws
    throw(:out)
  end

  def span_yields
    yield
  end

  def span_deep(depth)
    depth.zero? ? 0 : span_deep(depth - 1) + 1
  end

  def span_fiber
    Fiber.yield
  end

  define_method(:span_defined) { |number| number }

  def calls
    [span_plain, span_plain(*(1..2), key: 1), send(:span_plain), method(:span_plain).call, [self].map(&:span_plain),
     span_mixed, span_inherited, span_attribute, span_defined(3), Ways.span_single, span_deep(9)]
  end

  def exits
    catch(:out) { span_throws }
    span_yields { break }
    Fiber.new { span_fiber }.tap(&:resume).resume
    span_raises
  rescue RuntimeError => e
    e.backtrace
  end
end

ways = Ways.new
p Array.new(100) { [ways.calls, ways.exits] }.uniq
Ways.class_eval do
  def span_later
    1
  end
end
Array.new(4) { Thread.new { 25.times { ways.span_later } } }.each(&:join)
