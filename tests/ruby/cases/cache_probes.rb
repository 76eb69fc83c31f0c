# frozen_string_literal: true

# The cache probes and the parse probes under bpftrace.
require_relative '../support/traced'

PROBES = Recorder::CACHE_PROBES
RUBY2 = Cases::VERSION < 3
CLASSES = 'class A; def f; end; end; class B; def f; end; end; module M; def f; end; end'

def of_f(events)
  events.select { |event| event.name == 'f' }
end

# The site is on line 2.
def program(receiver)
  "GC.disable; #{CLASSES}; def site(x)\n x.f\n end; 100.times { |i| site(#{receiver}) }"
end

def assert_one_site(events)
  assert_equal [[2, events.first.id]], events.map { |event| [event.line, event.id] }.uniq
end

def row(title, receiver, expected, probes = PROBES)
  traced(title, program(receiver), probes) do |events|
    found = of_f(events)
    assert_equal expected, found.map { |event| "#{event.probe[/\w+\z/]} #{event.detail} #{event.klass}" }.tally
    assert_one_site found
  end
end

row 'one class', 'A.new', { 'miss cold A' => 1, 'hit monomorphic A' => 99 }
row 'inline-cache-hit alone', 'A.new', { 'hit monomorphic A' => 99 }, PROBES.first(1)
row 'inline-cache-miss alone', 'A.new', { 'miss cold A' => 1 }, PROBES.last(1)
row 'two classes in turn', '[A, B][i % 2].new',
    { 'miss cold A' => 1, 'miss class_changed B' => 50, 'miss class_changed A' => 49 }
row 'singletons go by their class', 'B.new.extend(M)', { 'miss cold B' => 1, 'miss singleton B' => 99 }
row 'a class as the receiver', '(def A.f; end if i == 0; A)',
    { 'miss cold #<Class:A>' => 1, 'hit monomorphic #<Class:A>' => 99 }
row 'a redefined method', 'A.define_method(:f) {} && A.new', { 'miss cold A' => 1, 'miss invalidated A' => 99 }

traced 'a tracer and a TracePoint agree', <<~RUBY, PROBES do |events, output|
  seen = []
  TracePoint.new(:inline_cache_hit, :inline_cache_miss) do |tp|
    seen << "\#{tp.callcache_id} \#{tp.cache_reason}" if tp.method_id == :f
  end.enable
  #{program('[A, A, B][i % 3].new')}
  puts seen
RUBY
  assert_equal [100, output.lines(chomp: true)], [output.lines.size, of_f(events).map { "#{_1.id} #{_1.detail}" }]
end

ALLOCATIONS = <<~RUBY
  before = GC.stat(:total_allocated_objects)
  #{program('Class.new(A).new')}
  print GC.stat(:total_allocated_objects) - before
RUBY
untraced = Copy.new.run(ALLOCATIONS).last
traced 'the probes make no objects', ALLOCATIONS, Recorder::CALL_PROBES do |events, output|
  assert_equal [300, untraced], [of_f(events).size, output]
end

traced 'method-cache-clear names the class, the method and the line', <<~RUBY, %w[method-cache-clear] do |events|
  #{CLASSES}; def A.g; end; class C < A; end; C.new.f; A.g
  A.define_method(:f) {}
  def A.g; end
  B.remove_method(:f)
  C.include(M)
RUBY
  # Ruby 2 drops all the methods of a class at once. Ruby 3 drops the one that M#f hides.
  expected = [[2, 'A', 'f'], [3, '#<Class:A>', 'g'], [4, 'B', 'f'], [5, RUBY2 ? 'C' : 'A', 'f']]
  expected.each { |row| row[2] = '' } if RUBY2
  assert_equal expected, events.map { |event| [event.line, event.klass, event.name] }.select { _1.first > 1 }.uniq
end

traced 'method-cache-clear for undef', "#{CLASSES}; GC.start\nclass A; undef f; end", %w[method-cache-clear] do |events|
  assert_equal %w[A], events.select { |event| event.line == 2 }.map(&:klass).uniq
end

traced 'method-cache-clear for a refinement', "module R; refine(Integer) { def f; end }; end\nusing R",
       %w[method-cache-clear] do |events|
  assert_equal [['global', '']], events.select { |event| event.line == 2 }.map { [_1.klass, _1.name] }.uniq
end

(Cases::VERSION < 3.4 ? [[]] : [['--parser=prism'], ['--parser=parse.y']]).each do |options|
  code = 'eval("1\n2\n", nil, "two", 10); eval("3", nil, "one")'
  traced "the parse probes #{options.join}", code, %w[parse-begin parse-end], *options do |events|
    found = events.reject { |event| event.path.start_with?('<internal:') }.map { |event| "#{event.path}:#{event.line}" }
    assert_equal %w[-e:1 -e:1 two:10 two:11 one:1 one:1], found
  end
end

check_traced
