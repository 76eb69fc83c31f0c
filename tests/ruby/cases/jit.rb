# frozen_string_literal: true

# Under each JIT, a TracePoint sees every call, and compiled code runs again afterwards.
require_relative '../support/cases'
require_relative '../support/jits'

# The first trace begins while compiled code is running, and the others before it is entered.
STEPS = <<~RUBY
  seen = []
  tracepoint = TracePoint.new(:inline_cache_hit, :inline_cache_miss) { |tp| seen << tp.method_id }
  report = ->(compiled) { tracepoint.disable; p [compiled, seen.tally.values_at(*#{Jits::CALLED.uniq})]; seen.clear }
  p run
  $middle = tracepoint.method(:enable)
  report.call(run)
  $middle = IDLE
  p run
  tracepoint.enable
  report.call(run)
  p run
  tracepoint.enable(target: WORK.method(:work))
  report.call(run)
  p run
RUBY

counts = Jits::CACHED.tally.values.map { |count| count * Jits::ROUNDS }
expected = [true, [true, counts], true, [false, counts], true, [false, [Jits::ROUNDS] * counts.size], true]

Jits.available.each do |name, options|
  check name do
    output = IO.popen([RbConfig.ruby, '--disable-gems', *options, '-e', Jits::PROGRAM + STEPS], &:read)
    assert_equal [expected.map(&:inspect), 0], [output.lines(chomp: true), Process.last_status.to_i]
  end
end
