# frozen_string_literal: true

# A method that runs for longer than a trace goes back to YJIT's code, wherever the trace ends.
require_relative '../support/cases'
require 'English'
require 'extension'

WATCHER = TracePoint.new(*Cases::EVENTS) { nil }
ROUNDS = 8

# The watch covers rounds 1 and 2 of a run that has them. Shorter runs only warm the code up.
def step(round)
  WATCHER.enable if round == 1
  WATCHER.disable if round == 3
  round.itself
end

def nested(round, depth)
  depth.zero? ? step(round) : nested(round, depth - 1).itself
end

def short_loop(round)
  count = 0
  count += step(round) + 1 while count < 1
  count - 1
end

def raising(round)
  raise ArgumentError if step(round) == 3

  round
rescue ArgumentError
  round
end

def yielding(rounds)
  round = sum = 0
  while round < rounds
    sum += yield(round)
    round += 1
  end
  [sum, Extension.called_from_jit?]
end

def with_block(rounds)
  yielding(rounds) { |round| step(round) }
end

# Gives a method that adds up the expression for each round, and tells whether it ended compiled.
def long_method(expression)
  Object.new.tap { |object| object.instance_eval(<<~RUBY, __FILE__, __LINE__ + 1) }.method(:run)
    # def run(rounds) ... sum += step(round) ... end
    def run(rounds)
      round = sum = 0
      while round < rounds
        sum += #{expression}
        round += 1
      end
      [sum, Extension.called_from_jit?]
    end
  RUBY
end

def assert_resumed(method)
  100.times { method.call(1) }
  assert_equal [0, true], method.call(1)
  assert_equal [(0...ROUNDS).sum, true], method.call(ROUNDS)
end

{
  'the method itself' => '(WATCHER.enable if round == 1; WATCHER.disable if round == 3; round.itself)',
  'a callee' => 'step(round)',
  'a deep recursion' => 'nested(round, 1000)',
  'a callee that loops too' => 'short_loop(round)',
  'a block of a C method' => '[round].sum { |each| step(each) }',
  'a block that breaks' => '[round].each { |each| break step(each) }',
  'a callee that rescues' => 'raising(round)',
  'a call with a block argument' => 'Array.new(1, round).sum(&method(:step))'
}.each do |where, expression|
  check("the trace ends in #{where}") { assert_resumed long_method(expression) }
end

check 'the trace ends in a block, and the method only yields' do
  assert_resumed method(:with_block)
end

check 'the trace ends in another thread' do
  assert_resumed long_method('Thread.new(round) { |each| step(each) }.value')
end

check 'each of several traces' do
  method = long_method('(step(round % 4); round)')
  assert_resumed method
  assert_equal [(0...400).sum, true], method.call(400)
end

# File.open closes the file from C, while $! is kept in the thread and in no frame.
check 'an exception on its way out stays in $!' do
  method = long_method('step(round)')
  100.times { method.call(1) }
  seen = nil
  closing = Class.new(File) { define_method(:close) { seen = [method.call(ROUNDS).first, $ERROR_INFO&.message] } }
  assert_raises(IndexError, 'passing') { closing.open(__FILE__) { raise IndexError, 'passing' } }
  assert_equal [(0...ROUNDS).sum, 'passing'], seen
end
