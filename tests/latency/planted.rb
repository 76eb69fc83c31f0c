# frozen_string_literal: true

# A thousand quick requests, of which one is slow for the cause that is named.
# It prints what its own clocks say of that one: wall time, and CPU time, in nanoseconds.
class Shop
  def initialize(cause)
    @cause = cause
    @heap = Array.new(2_000_000) { |index| [index] } if cause == 'collect'
    @hog = Queue.new
    Thread.new { hog(@hog.pop) }.name = 'neighbour'
  end

  def call(env)
    send(@cause) if env['PATH_INFO'] == '/slow'
    env.size.to_s
  end

  def nap
    sleep 1
  end

  def spin
    finish = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.5
    crunch while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < finish
  end

  def crunch
    index = 0
    index += 1 while index < 1_000_000
  end

  def collect
    4.times { GC.start }
  end

  def starve
    @hog << (@hungry = [true])
    6.times { sleep 0.001 }
    @hungry.clear
  end

  def hog(hungry)
    Math.sqrt(hungry.size) until hungry.empty?
  end
end

def clocks
  [Process::CLOCK_MONOTONIC, Process::CLOCK_THREAD_CPUTIME_ID].map { |id| Process.clock_gettime(id, :nanosecond) }
end

shop = Shop.new(ARGV.fetch(0))
1001.times do |number|
  before = clocks
  shop.call({ 'PATH_INFO' => number == 600 ? '/slow' : '/quick' })
  puts clocks.zip(before).map { |now, start| now - start }.join(' ') if number == 600
end
