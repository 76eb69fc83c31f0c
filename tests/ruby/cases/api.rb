# frozen_string_literal: true

# What a TracePoint for the cache events is told, and who else is told nothing.
require_relative '../support/cases'

parent = class_with
object = Class.new(parent).new

check 'an event has the receiver, the method and the place' do
  site = fresh("lambda do |x|\n  x\n    .f\n  x == 1\nend")
  events = observe { 2.times { site.call(object) } }
  assert_equal [[:inline_cache_miss, :f, 3], [:inline_cache_miss, :==, 4],
                [:inline_cache_hit, :f, 3], [:inline_cache_hit, :==, 4]],
               (events.map { |event| [event.event, event.method_id, event.lineno] })
  assert(events.all? { |event| event.receiver.equal?(object) }, 'the wrong receiver')
end

check "defined_class is the method's owner, and binding the caller's" do
  seen = []
  site = fresh_site
  ghost = class_with('def method_missing(*); end').new
  tracepoint = TracePoint.new(:inline_cache_miss) do |tp|
    next unless tp.path == 'case'

    seen << [tp.defined_class, tp.callee_id, tp.binding.local_variable_get(:x), tp.inspect[/miss .f./]]
  end
  tracepoint.enable { [object, ghost].each(&site) }
  assert_equal([[parent, :f, object], [nil, :f, ghost]], seen.map { |row| row.first(3) })
  assert seen.all?(&:last), 'inspect does not name the method'
end

check 'each event can be had alone' do
  Cases::EVENTS.zip([2, 1]).each do |event, expected|
    site = fresh_site
    seen = []
    TracePoint.new(event) { |tp| seen << tp.event if tp.path == 'case' }.enable { 3.times { site.call(object) } }
    assert_equal [event] * expected, seen
  end
end

%i[callcache_id cache_reason].each do |name|
  check "#{name} refuses other events, and use from outside" do
    tracepoint = TracePoint.new(:c_call, &name)
    assert_raises(RuntimeError, 'not supported by this event') { tracepoint.enable { 1.itself } }
    assert_raises(RuntimeError, 'access from outside') { tracepoint.public_send(name) }
  end
end

%i[return_value raised_exception parameters].each do |name|
  check "#{name} refuses the cache events" do
    tracepoint = TracePoint.new(*Cases::EVENTS, &name)
    assert_raises(RuntimeError, 'not supported by this event') { tracepoint.enable { object.f } }
  end
end

check 'callcache_id is the same across enable, disable, invalidation and compaction' do
  site = fresh_site
  ids = Array.new(3) do
    compact_heap
    observe { site.call(class_with.new) }.map(&:site)
  end
  assert_equal [ids.first] * 3, ids
  assert ids.first.first.is_a?(Integer), 'not an Integer'
end

check 'callcache_id differs for equal calls on one line' do
  site = fresh_site('x.f; x.f; x.frozen?; x.dup.clone(freeze: false); x.clone(freeze: false)')
  assert_equal 6, observe { 2.times { site.call(object) } }.map(&:site).uniq.size
end

check 'callcache_id is not reused once its code is freed' do
  events = observe do
    300.times do |i|
      fresh_site.call(object)
      GC.start if (i % 30).zero?
    end
  end
  assert_equal 300, events.map(&:site).uniq.size
end

check 'code that differs only in being loaded twice has two sites' do
  binary = RubyVM::InstructionSequence.compile('->(x) { x.f }', 'case').to_binary
  sites = Array.new(2) { RubyVM::InstructionSequence.load_from_binary(binary).eval }
  assert_equal 2, observe { sites.each { |site| site.call(object) } }.map(&:site).uniq.size
end

check 'target: sees the target and its blocks, and nothing else' do
  inside = fresh('->(x) { [x].each { |y| y.f } }')
  outside = fresh_site('x.itself')
  events = observe(target: inside) { 2.times { [inside, outside].each { |site| site.call(object) } } }
  assert_equal %i[each f each f], events.map(&:method_id)
  assert_equal([], observe { nil })
end

check 'target: takes methods of both kinds' do
  klass = Class.new
  klass.class_eval('def a(x); x.f; end; define_method(:b) { |x| x.itself }', 'case', 1)
  { a: :f, b: :itself }.each do |name, called|
    events = observe(target: klass.new.method(name)) { %i[a b].each { |each| klass.new.public_send(each, object) } }
    assert_equal [called], events.map(&:method_id)
  end
end

check 'target: needs a call site' do
  assert_raises(ArgumentError, 'can not enable any hooks') { recorder([]).enable(target: fresh_site('x')) }
end

check 'target_thread: sees that thread, with or without a target' do
  site = fresh_site
  [{}, { target: site }].each do |target|
    start = Queue.new
    thread = Thread.new { start.pop && 3.times { site.call(object) } }
    events = observe(target_thread: thread, **target) do
      site.call(object)
      start << true
      thread.join
    end
    assert_equal 3, events.size
  end
end

# From here on, instructions have been rewritten for other events, which cannot be undone.

check 'target: works together with :line' do
  site = fresh_site
  seen = []
  TracePoint.new(:line, *Cases::EVENTS) { |tp| seen << tp.event }.enable(target: site) { site.call(object) }
  assert_equal %i[line inline_cache_miss], seen
end

check 'catch-all hooks see the same with the cache events on as without' do
  site = fresh_site(%(x.f; [x == 1, x != 1, !x, x.nil?, "\#{:a.itself}"]))
  runs = [TracePoint.new(:thread_end) { nil }, TracePoint.new(*Cases::EVENTS) { nil }].map do |other|
    seen = []
    other.enable do
      TracePoint.new { |tp| seen << [tp.event, tp.method_id] if tp.path == 'case' }.enable { site.call(object) }
      set_trace_func(proc { |event, path, _, name| seen << [event, name] if path == 'case' })
      site.call(object)
      set_trace_func(nil)
    end
    seen
  end
  assert runs.first.include?(%i[c_call itself]), 'the hooks saw nothing'
  assert_equal(*runs)
end

check 'an instruction that is traced for other events still reports once' do
  site = fresh("lambda do |x|\n  x ==\n    1\n  x.nil?\n  !x\nend")
  custom = class_with('def ==(*); end; def nil?; end; def !; end').new
  events = observe { TracePoint.new(:line) { nil }.enable { [object, custom].each(&site) } }
  assert_equal %i[== nil? !] * 2, events.map(&:method_id)
end
