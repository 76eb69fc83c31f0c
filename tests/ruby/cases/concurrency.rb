# frozen_string_literal: true

# Counts stay exact with threads and Ractors.
require_relative '../support/cases'

check 'threads that switch inside the hook' do
  site = fresh_site
  receivers = [class_with.new, class_with.new]
  events = Queue.new
  tracepoint = TracePoint.new(*Cases::EVENTS) do |tp|
    events << tp.cache_reason if tp.path == 'case'
    Thread.pass
  end
  tracepoint.enable
  Array.new(4) { Thread.new { 100.times { |i| assert_equal :f, site.call(receivers[i % 2]) } } }.each(&:join)
  tracepoint.disable
  found = Array.new(events.size) { events.pop }
  assert_equal [400, 1, []], [found.size, found.count(:cold), found - %i[cold monomorphic class_changed]]
end

return unless defined?(Ractor)

Warning[:experimental] = false

fresh(<<~RUBY)
  module Shared
    def self.call(x); x.itself; end

    # The callcache_id of each event for that site.
    def self.watch
      ids = []
      tracepoint = TracePoint.new(*Cases::EVENTS) { |tp| ids << tp.callcache_id if tp.method_id == :itself }
      tracepoint.enable
      yield
      tracepoint.disable
      ids
    end
  end
RUBY

check 'Ractors in parallel each see their own calls, and agree on the site' do
  ractors = Array.new(3) { Ractor.new { Shared.watch { 2000.times { |i| Shared.call(i.even? ? 1 : :a) } } } }
  ids = ractors.map(&:take)
  assert_equal [[2000] * 3, 1], [ids.map(&:size), ids.flatten.uniq.size]
end

check "one Ractor's disable does not silence another" do
  ids = Shared.watch do
    Shared.call(1)
    assert_equal 1, Ractor.new { Shared.watch { Shared.call(1) } }.take.size
    Shared.call(1)
  end
  assert_equal 2, ids.size
end
