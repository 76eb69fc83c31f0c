# frozen_string_literal: true

# A tracer attaches to a process that has warm caches, and is in the middle of a method that may be
# compiled code. When it has gone, the process is as it was.
require_relative '../support/cases'
require_relative '../support/copy'
require_relative '../support/jits'
require_relative '../support/recorder'

# Each line of input lets the program go on to its next line of output.
STEPS = <<~RUBY
  def pause; puts 'paused'; $stdin.gets; end

  def cache_counts
    seen = []
    TracePoint.new(:inline_cache_hit, :inline_cache_miss) { |tp| seen << [tp.method_id, tp.event] }.enable do
      i = 0
      (WORK.f; i.abs; i += 1) while i < 10
    end
    seen.tally.inspect
  end

  run # In Ruby 2, those definitions have emptied every cache.
  cache_counts
  before = cache_counts
  $middle = method(:pause)
  compiled = run
  $middle = IDLE
  pause
  during = cache_counts
  pause
  p [compiled, run, [during, cache_counts] == [before] * 2]
RUBY

def step(pipes)
  pipes.each(&:puts)
  pipes.each { |pipe| pipe.gets or raise 'the program has died' }
end

def counts(events, probes, names)
  events.select { |event| probes.include?(event.probe) }.map { |event| event.name.to_sym }.tally.slice(*names)
end

copy = Copy.new
modes = { 'the interpreter' => [] }.merge(Jits.available)
pipes = modes.transform_values { |options| copy.start(Jits::PROGRAM + STEPS, *options) }
pipes.each_value(&:gets)
interpreter = pipes['the interpreter'].pid
recording = Recorder.record(copy => Recorder::CALL_PROBES) { step(pipes.values) }
Recorder.record(copy => Recorder::METHOD_PROBES) { step(pipes.values) }

calls, cached = [Jits::CALLED, Jits::CACHED].map { |names| (names * Jits::ROUNDS).tally }
pipes.each do |mode, pipe|
  events = recording.fetch(pipe.pid)

  check "#{mode}: every call after a late attach consults a cache" do
    assert_equal cached, counts(events, Recorder::CACHE_PROBES, calls.keys)
  end

  check "#{mode}: and has an entry and a return" do
    %w[method-entry method-return].each do |probe|
      assert_equal calls.slice(:f, :+, :up), counts(events, [probe], %i[f + up])
      assert_equal calls.slice(:itself), counts(events, ["c#{probe}"], %i[itself])
    end
  end

  check "#{mode}: the method that was running has neither" do
    assert_equal({}, counts(events, Recorder::METHOD_PROBES, %i[work]))
  end

  check "#{mode}: compiled code returns, and the method probes change no cache count" do
    pipe.puts
    compiled = !modes[mode].empty?
    assert_equal "#{[compiled, compiled, true]}\n", pipe.read
    pipe.close
    assert_equal 0, Process.last_status.to_i
  end
end

check 'a site that never misses is seen at once' do
  events = recording[interpreter].select { |event| event.name == 'f' }
  assert_equal({ 'inline-cache-hit' => Jits::ROUNDS }, events.map(&:probe).grep(/cache/).tally)
end
