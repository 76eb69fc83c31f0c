# frozen_string_literal: true

# Programs whose figures are known. The comment on a line names it for the tests.
#
# Usage: ruby cases.rb CASE
require_relative 'stage'

Kept = Struct.new(:number)
Dropped = Struct.new(:number)
KEPT = [] # rubocop:disable Style/MutableConstant

def churn(rounds, kept = KEPT)
  rounds.times do |i|
    kept << Kept.new(i) # kept
    3.times { Dropped.new(i) } # dropped
  end
  kept
end

def collect
  3.times { GC.start }
end

# Whatever a census might be tempted to ask of an object.
class Touchy
  %i[inspect to_s hash class instance_variables size].each { |name| define_method(name) { abort "#{name} was called" } }
  %i[name inspect to_s constants].each { |name| define_singleton_method(name) { abort "#{name} was called" } }
  autoload :Absent, '/nonexistent'
end

def every_kind # rubocop:disable Metrics/AbcSize
  [Object.new, 'x' * 50, [1, 2], { a: 1 }, Kept.new(1), 2**100, 1e300 * rand, Rational(1, 3), Complex(1, 2), rand..2,
   Regexp.new('a+'), /a/.match('a'), proc {}, Class.new, Module.new, Time.now, "s#{rand}".to_sym, Fiber.new { 1 }]
end

CASES = {
  'few' => lambda do
    churn(300)
    100.times { KEPT << ('x' * 1000) } # owners
    5.times { KEPT << ('x' * 1_000_000) } # large
    collect
  end,
  'many' => -> { churn(400_000) && collect },
  'crowd' => -> { 2_500_000.times { |i| KEPT << Kept.new(i) } && collect }, # crowd
  'large' => lambda do
    churn(100_000, [])
    20.times { KEPT.push('x' * 1_000_000) && churn(1000, []) } # rare
    collect
  end,
  'kinds' => -> { KEPT.push(every_kind, Touchy.new) && collect },
  'uncollected' => -> { GC.disable || (churn(300) && GC.enable) },
  'shared' => -> { KEPT.push((OLD_TEXT << 'y')[1..], OLD_LIST.shift) && collect },
  'compaction' => lambda do
    doomed = churn(300, [])
    churn(300)
    GC.verify_compaction_references(toward: :empty, (RUBY_VERSION < '3.2' ? :double_heap : :expand_heap) => true)
    doomed.fill(nil)
    collect
  end,
  'stress' => lambda do
    GC.stress = 1
    KEPT << every_kind << ('x' * 100_000) << (1..1000).to_h { |i| [i, i] }
    GC.stress = false
  end,
  'forks' => lambda do
    churn(100)
    2.times { Process.wait(fork { churn(200) && collect }) }
    collect
  end,
  'ractors' => lambda do
    Warning[:experimental] = false
    KEPT.concat(Array.new(3) { Ractor.new { churn(130_000, []) } }.map(&:take))
    collect
  end,
  'evals' => lambda do
    (1..50).each do |line|
      eval('KEPT << Kept.new(0)', nil, 'evaluated', line) # rubocop:disable Style/EvalWithLocation
      GC.start
    end
  end,
  'collections' => lambda do
    GC.disable
    7.times { GC.start }
  end,
  'dump' => lambda do
    churn(200)
    1000.times { |i| KEPT << ('x' * i) }
    require 'objspace'
    File.open('heap.json', 'w') { |file| ObjectSpace.dump_all(output: file) }
    File.write('address', ObjectSpace.dump(KEPT))
  end
}.freeze

OLD_TEXT = 'x' * 1_000_000
OLD_LIST = Array.new(100_000, 0)
GC.start
Stage.perform(&CASES.fetch(ARGV.fetch(0)))
