# frozen_string_literal: true

# Like busy.rb, with calls whose code does not name the callee: see impossible.jq.

def red # in red
  @count = 1 # in red
end # in red

def blue # in blue
  @count.itself # in blue itself, calls itself
end # in blue

def twice # in twice
  yield # in twice, calls block
  yield # in twice, calls block
end # in twice

def thrower # in thrower
  [1].each { return red if self } # in thrower each block, calls each block red
end # in thrower

define_method(:made) { blue } # in block, calls blue

WARM = -> { red } # in block, calls red
COLD = -> { blue } # in block, calls blue
PAIR = [1, 2].freeze

def run # in run
  send(:red) # in run, calls red
  send(:blue) # in run, calls blue
  WARM.call # in run, calls block
  frozen? # in run frozen?, calls frozen?
  COLD.call # in run, calls block
  twice { red } # in run block, calls twice red
  PAIR.each { blue } # in run each block, calls each block blue
  PAIR.map(&:itself) # in run map itself, calls map itself
  thrower # in run, calls thrower
  made # in run, calls block
end # in run

$stdout.syswrite "ready\n" # in top syswrite, calls syswrite
run while self # in top, calls run
