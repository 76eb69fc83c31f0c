# frozen_string_literal: true

# The method probes under bpftrace, with no TracePoint on, for each way into and out of a method.
require_relative '../support/traced'

PROBES = Recorder::METHOD_PROBES

def hundred(call)
  "i = 0; (#{call}; i += 1) while i < 100"
end

def calls(title, step, setup, call = 'a.f')
  traced("100 calls: #{title}", "class A; end; a = A.new; #{setup}; #{hundred(call)}", PROBES) do |events|
    assert_nested events
    assert_equal({ "> #{step}" => 100, "< #{step}" => 100 }, events.map(&:step).grep(/ #{Regexp.quote(step)}\z/).tally)
  end
end

# Compares the steps of the methods that `steps` names.
def flow(title, steps, code)
  expected = steps.split(', ')
  names = expected.map { |step| step[2..] }
  traced(title, code, PROBES) do |events|
    assert_nested events
    assert_equal(expected, events.map(&:step).select { |step| names.include?(step[2..]) })
  end
end

PLAIN = 'class A; def f(*); end; end'
calls 'a method', 'A#f', 'class A; def f; end; end'
calls 'optional and keyword arguments', 'A#f', 'class A; def f(x = 1, k: 2); end; end', 'a.f(k: i)'
calls "a class's singleton method", 'A.f', 'def A.f; end', 'A.f'
calls "an object's singleton method", 'A.f', 'def a.f; end'
calls "a module's method", 'M#f', 'module M; def f; end; end; A.include(M)'
calls 'module_function', 'M.f', 'module M; module_function def f; end; end', 'M.f'
calls 'define_method', 'A#f', 'A.define_method(:f) {}'
calls 'define_method, called from C', 'A#f', 'A.define_method(:f) {}', 'a.public_send(:f)'
calls 'an alias, under its original name', 'A#f', "#{PLAIN}; A.alias_method(:g, :f)", 'a.g'
calls 'send', 'A#f', PLAIN, 'a.send(:f)'
calls 'Method#call', 'A#f', "#{PLAIN}; m = a.method(:f)", 'm.call'
calls 'a Symbol as the block of a C method', 'A#f', PLAIN, '[a].each(&:f)'
calls 'a Symbol as the block of a Ruby method', 'A#f', "#{PLAIN}; def give(x); yield x; end", 'give(a, &:f)'
calls "a Symbol's proc", 'A#f', "#{PLAIN}; f = :f.to_proc", 'f.call(a)'
calls 'super', 'A#f', "#{PLAIN}; class B < A; def f; super; end; end; a = B.new"
calls 'forwarding', 'A#f', "#{PLAIN}; class A; def g(...); f(...); end; end", 'a.g(1)'
calls 'method_missing', 'A#method_missing', 'class A; def method_missing(*); end; end'
calls 'initialize', 'A#initialize', 'class A; def initialize; end; end', 'A.new'
calls 'an operator', 'A#==', 'class A; def ==(x); end; end', 'x = a == 1'
calls 'a method whose frame escapes', 'A#f', 'class A; def f; binding; end; end'
calls 'a C method', 'Kernel#itself', '', 'a.itself'
calls 'a C method, called from C', 'Kernel#itself', '', 'a.public_send(:itself)'
calls 'a singleton C method', 'Process.pid', '', 'Process.pid'
calls 'a built-in method that the VM would inline', 'Integer#abs', '', 'i.abs'

flow 'an exception', '> Object#f, > Object#g, > Kernel#raise, ! Kernel#raise, ! Object#g, < Object#f',
     'def f; g; rescue; end; def g; raise; end; f'
flow 'ensure', '> Object#f, > Object#g, < Object#g, ! Object#f',
     'def f; raise; ensure; g; end; def g; end; f rescue nil'
flow 'throw', '> Kernel#catch, > Object#f, ! Object#f, < Kernel#catch', 'def f; throw :x; end; catch(:x) { f }'
flow 'break', '> Object#f, > Array#each, ! Array#each, < Object#f', 'def f; [1].each { break }; end; f'
flow 'return from a block', '> Object#f, > Array#each, ! Array#each, ! Object#f', 'def f; [1].each { return }; end; f'
flow 'an exception through define_method', '> Object#f, ! Object#f',
     'Object.define_method(:f) { raise }; f rescue nil'
flow 'a C method with the wrong number of arguments', '> Kernel#itself, ! Kernel#itself', 'itself(1) rescue nil'
flow 'exit', '> Object#f, ! Object#f', 'def f; exit; end; f'
flow 'a killed thread', '> Object#f, ! Object#f',
     'def f; sleep; end; t = Thread.new { f }; Thread.pass until t.stop?; t.kill.join'

# C code catches these exceptions, and no Ruby frame lies between it and Method#call.
ABANDONED = '> Method#call, > Object#f, ! Object#f, ! Method#call'
RAISER = 'def f(*); raise; end; $stderr.reopen(File::NULL); body = method(:f).method(:call)'
flow 'a finalizer that raises', ABANDONED, "#{RAISER}; ObjectSpace.define_finalizer(Object.new, method(:f))"
flow 'an at_exit handler that raises', ABANDONED, "#{RAISER}; at_exit { exit true }; at_exit(&body)"
flow 'an EXIT trap that raises', ABANDONED, "#{RAISER}; at_exit { exit true }; trap(:EXIT, method(:f))"
flow "a signal's handler that raises", ABANDONED,
     "#{RAISER}; trap(:USR1, method(:f)); begin; Process.kill(:USR1, $$); sleep; rescue; end"
flow 'a tail call', '> Object#f, < Object#f, > Object#g, < Object#g',
     'RubyVM::InstructionSequence.compile("def f; g; end; def g; end", "-e", nil, 1, tailcall_optimization: true).eval
      f'
flow 'a TracePoint adds no event', '> Object#f, < Object#f',
     'def f; end; TracePoint.new(:call, :return, :c_call) {}.enable { f }'
flow 'a TracePoint that raises', '> Object#f, ! Object#f',
     'def f; end; TracePoint.new(:return) { |tp| raise if tp.method_id == :f }.enable { f rescue nil }'
flow 'alias and undef, whose frames the VM hides', '> Object#f, < Object#f',
     'def Object.method_added(*); itself; end; def f; alias g f; undef g; end; f'

traced 'a stack overflow', 'def f; f; end; Fiber.new { begin; f; rescue SystemStackError; end }.resume', PROBES do |all|
  assert_nested all
  assert_equal ['> Object#f', '! Object#f'], all.map(&:step).grep(/#f\z/).uniq
end

traced 'fibers interleave, and each nests', <<~RUBY, PROBES do |events|
  def f; Fiber.yield; end
  fibers = Array.new(3) { Fiber.new { f } }
  2.times { fibers.each(&:resume) }
RUBY
  assert_nested events
  own = events.select { |event| event.name == 'f' }
  assert_equal [%w[> > > < < <], 3], [own.map { |event| event.step[0] }, own.map(&:id).uniq.size]
end

traced 'the lines are the definition, the last line run, and the caller', "def f\n  itself\nend\nf", PROBES do |events|
  found = events.select { |event| %w[f itself].include?(event.name) }
  assert_equal PROBES.values_at(0, 2, 3, 1).zip([1, 2, 2, 3]), (found.map { |event| [event.probe, event.line] })
end

traced 'names are UTF-8', <<~'RUBY', PROBES do |events, output|
  klass = Class.new { define_method("caf\u00e9") {}; define_method("caf\xe9".b) {} }
  print klass.inspect
  ["caf\u00e9", "caf\xe9".b].each { |name| klass.new.send(name) }
RUBY
  expected = ["caf\u00e9", 'caf\xE9'].map { |name| "> #{output}##{name}" }
  assert_equal expected, events.map(&:step).grep(/\A>.*caf/)
end

PROBES.each do |probe|
  traced "#{probe} alone", "def f; end; #{hundred('f; itself')}", [probe] do |events|
    name = probe.start_with?('c') ? 'itself' : 'f'
    assert_equal({ probe => 100 }, events.select { |event| event.name == name }.map(&:probe).tally)
  end
end

check_traced
