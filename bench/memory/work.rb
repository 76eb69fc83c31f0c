# frozen_string_literal: true

# The workloads of `compare`. Each prints one number.
#
# Usage: ruby work.rb WORKLOAD [PEER]
require 'rbconfig'

Item = Struct.new(:number)
KEPT = [] # rubocop:disable Style/MutableConstant

def cpu_seconds
  before = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  yield
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - before
end

def under(peer, &work)
  require peer if peer
  case peer
  when 'stackprof' then StackProf.run(mode: :object, interval: 100, raw: true, &work)
  when 'memory_profiler' then MemoryProfiler.start || work.call
  else work.call
  end
end

def allocate(count)
  count.times { |i| [i] }
end

# Each of five classes has 100,000 objects, which are kept, among garbage.
def mixture
  classes = Array.new(5) { |i| Object.const_set("Counted#{i}", Class.new) }
  100_000.times do
    classes.each { |klass| KEPT << klass.new }
    allocate(rand(41)) # a fixed number could keep step with a fixed interval
  end
  3.times { GC.start }
end

workload, peer = ARGV
case workload
when 'real'
  ARGV.replace(['12'])
  require 'rdoc'
  puts(cpu_seconds { under(peer) { load File.expand_path('../ruby/rdoc.rb', __dir__) } })
when 'loop'
  scale = peer == 'memory_profiler' ? 20 : 1
  puts scale * cpu_seconds { under(peer) { allocate(10_000_000 / scale) } }
when 'counts'
  profile = under(peer) { mixture }
  puts profile[:frames].values.find { |frame| frame[:name] == 'Class#new' }[:samples] * 100 if peer
when 'heap'
  # A million objects. The process then ends, so the rest of its time is the census.
  250_000.times { |i| KEPT << Item.new({ name: "item #{i}", list: [i] }) }
  puts Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
end
