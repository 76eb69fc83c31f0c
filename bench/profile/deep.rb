# frozen_string_literal: true

# For each number that it reads, makes that many calls under 100 frames, and prints their CPU and elapsed seconds.

def add(one, other)
  one + other
end

def descend(depth, calls)
  return descend(depth - 1, calls) if depth.positive?

  i = 0
  i = add(i, 1) while i < calls
end

def clocks
  [Process::CLOCK_PROCESS_CPUTIME_ID, Process::CLOCK_MONOTONIC].map { |clock| Process.clock_gettime(clock) }
end

$stdout.sync = true
while (line = $stdin.gets)
  before = clocks
  descend(98, Integer(line))
  puts clocks.zip(before).map { |now, start| now - start }.join(' ')
end
