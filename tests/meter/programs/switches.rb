# frozen_string_literal: true

# Fibers and threads, of which some end and some are abandoned.
def leaf; end

def in_fiber
  Fiber.yield
  leaf
end

def in_thread(queue)
  queue.pop
  leaf
end

50.times do |number|
  fiber = Fiber.new { in_fiber }
  fiber.resume
  fiber.resume if number.even?
  [1, 2].each.next
end

queue = Queue.new
5.times { queue << 1 }
Array.new(5) { Thread.new { in_thread(queue) }.join }
puts 'done'
