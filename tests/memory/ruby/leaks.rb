# frozen_string_literal: true

# Hides one leak under twenty times as much garbage. The comment on a line names the leak that it makes.
#
# Usage: ruby leaks.rb LEAK [ROUNDS]
require_relative 'stage'

# What a server might forget to close.
class Connection
  def initialize(number)
    @number = number
  end
end

# Variables of a module.
class Registry
  OPEN = [] # rubocop:disable Style/MutableConstant
  @@all = [] # rubocop:disable Style/ClassVars
  @memo = {}

  def self.enrol(number)
    @@all << Connection.new(number) # class-variable
  end

  def self.lookup(number)
    @memo[number] ||= "secret-#{number}" * 8 # memo
  end
end

# A list of closures, inside an object.
class Bus
  def initialize
    @subscribers = []
  end

  def subscribe(&block)
    @subscribers << block
  end

  def listen(number)
    payload = 'x' * 400 # subscribers
    subscribe { [payload, number] }
  end
end

def make_recorder
  seen = []
  ->(number) { seen << Connection.new(number) } # closure
end

# rubocop:disable Style/GlobalVars
BUS = Bus.new
RECORDER = make_recorder
SESSIONS = { 'secret-key' => Bus.new, 'idle' => Bus.new }.freeze
$open = []
$log = +'a long history' * 100_000
$numbers = Array.new(100_000, 0)
Thread.current[:open] = []
Thread.current.thread_variable_set(:open, [])

LEAKS = {
  'constant' => ->(i) { Registry::OPEN << Connection.new(i) }, # constant
  'global' => ->(i) { $open << Connection.new(i) }, # global
  'class-variable' => ->(i) { Registry.enrol(i) },
  'memo' => ->(i) { Registry.lookup(i) },
  'subscribers' => ->(i) { BUS.listen(i) },
  'element' => ->(i) { SESSIONS['secret-key'].listen(i) },
  'closure' => ->(i) { RECORDER.call(i) },
  'fiber-local' => ->(i) { Thread.current[:open] << Connection.new(i) }, # fiber-local
  'thread-local' => ->(i) { Thread.current.thread_variable_get(:open) << Connection.new(i) }, # thread-local
  'string' => ->(_) { $log << ('x' * 100) }, # string
  'numbers' => ->(i) { 10.times { $numbers << i } }, # numbers
  'none' => ->(i) { Connection.new(i) }
}.freeze
# rubocop:enable Style/GlobalVars

leak = LEAKS.fetch(ARGV.fetch(0))
Stage.perform do
  Integer(ARGV.fetch(1, 30_000)).times do |i|
    20.times { 'garbage' * 60 }
    leak.call(i)
  end
end
