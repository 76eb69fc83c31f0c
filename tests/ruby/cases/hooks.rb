# frozen_string_literal: true

# Whatever a hook does, the VM survives and calls the right method. With STRESS=1 in the
# environment, each hook runs, and each call ends, under GC.stress.
require_relative '../support/cases'

# One of each way to reach a cache: the name, and a caller's body.
CALLS = [
  [:f, 'x.f'], [:f, 'x.f(k: 1)'], [:f, 'x.f(*[1], &:itself)'], [:f, 'x.f { 1 }'], [:f, 'x.forward(1)'],
  [:==, 'x == 1'], [:!=, 'x != 1'], [:!, '!x'], [:nil?, 'x.nil?'], [:to_s, %("\#{x}")], [:+, 'x + 1']
].freeze
CALLS_WITH_SUPER = Cases::VERSION < 3 ? CALLS : CALLS + [[:up, 'x.via_super'], [:up, 'x.via_forward(1)']]

def define(klass, name, result)
  names = name == :up ? %i[via_super via_forward] : [name]
  names.each { |each| klass.class_eval("def #{each}(*, **); '#{result}'; end", 'class', 1) }
end

# A subclass of a class whose method gives 'old', itself the subclass of one that gives 'base'.
def receiver_for(name)
  base = Class.new.tap { |klass| define(klass, name, 'base') }
  owner = Class.new(base).tap { |klass| define(klass, name, 'old') }
  leaf = Class.new(owner)
  leaf.class_eval('def forward(...); f(...); end; def via_super; super; end; def via_forward(...); super(...); end',
                  'case', 2)
  [leaf.new, owner]
end

def stressed
  GC.enable
  GC.stress = ENV.key?('STRESS') ? 1 : false # 1: minor collections, which are quick
  yield
ensure
  GC.stress = false
  GC.disable
end

# Runs action in the first event for the innermost site of one call, and gives that call's result.
def call_with_hook(site, receiver, line, action)
  done = false
  tracepoint = TracePoint.new(*Cases::EVENTS) do |tp|
    next if done || tp.path != 'case' || tp.lineno != line

    done = true
    action.call(tp)
  end
  result = stressed { tracepoint.enable { site.call(receiver) } }
  assert done, 'the hook did not run'
  result
end

# Tries the block as a hook on each kind of call, on a miss and on a hit.
def hook(title, expected, calls = CALLS_WITH_SUPER)
  check(title) do
    calls.product([false, true]).each do |(name, call), warm|
      receiver, owner = receiver_for(name)
      site = fresh_site("begin; #{call}; rescue IOError; 'rescued'; end")
      site.call(receiver) if warm
      action = ->(tp) { yield(tp, owner, name, site) }
      result = call_with_hook(site, receiver, call.match?(/forward|super/) ? 2 : 1, action)
      assert_equal [call, expected], [call, result]
    end
  end
end

hook('a hook that does nothing', 'old') { nil }
hook('a hook that raises', 'rescued') { raise IOError }
hook('a hook that disables itself', 'old') { |tp| tp.disable } # rubocop:disable Style/SymbolProc
hook('a hook that makes the environment escape', 'old') { |tp| tp.binding.local_variables }

hook('a hook that redefines the method and collects the old one', 'new') do |_, owner, name|
  define(owner, name, 'new')
  GC.start
end

hook('a hook that removes the method', 'base') do |tp, owner|
  owner.remove_method(tp.method_id)
  GC.start
end

hook('a hook that prepends a module', 'new') do |_, owner, name|
  owner.prepend(Module.new.tap { |mod| define(mod, name, 'new') })
end

hook('a hook that gives the receiver a singleton method', 'new', CALLS) do |tp, _, name|
  define(tp.self.singleton_class, name, 'new')
end

hook('a hook that runs the same site for another class', 'old') do |_, _, name, site|
  other, owner = receiver_for(name)
  define(owner, name, 'other')
  assert_equal 'other', site.call(other)
end

hook('a hook that compacts the heap', 'new') do |_, owner, name|
  define(owner, name, 'new')
  GC.compact
end

hook('a hook that switches fiber', 'new') do |_, owner, name|
  Fiber.new { Fiber.yield(define(owner, name, 'new')) }.resume
end

hook('a hook that waits for a thread', 'new') do |_, owner, name|
  Thread.new { define(owner, name, 'new') }.join
end

check 'a hook that replaces the C method that an instruction would have skipped' do
  { :== => 'x == 1', :!= => 'x != 1', :! => '!x', :nil? => 'x.nil?' }.each do |name, call|
    klass = Class.new
    site = fresh_site(call)
    action = ->(_) { define(klass, name, 'new') && GC.start }
    assert_equal 1, observe { assert_equal 'new', call_with_hook(site, klass.new, 1, action) }.size
  end
end

check 'a hook that undefines the method' do
  receiver, owner = receiver_for(:f)
  owner.class_eval('def method_missing(name); name; end', __FILE__, __LINE__)
  assert_equal :f, call_with_hook(fresh_site, receiver, 1, ->(_) { owner.undef_method(:f) && GC.start })
end

check 'a hook that forks' do
  CALLS_WITH_SUPER.each do |name, call|
    child = nil
    result = call_with_hook(fresh_site(call), receiver_for(name).first, 1, ->(_) { child = fork })
    exit!(result == 'old') unless child
    assert_equal ['old', 0], [result, Process.wait2(child).last.to_i]
  end
end

check 'a hook that leaves its fiber, which resumes after tracing has ended' do
  receiver, owner = receiver_for(:f)
  site = fresh_site
  fiber = Fiber.new { site.call(receiver) }
  TracePoint.new(:inline_cache_miss) { |tp| Fiber.yield if tp.path == 'case' }.enable { fiber.resume }
  define(owner, :f, 'new')
  compact_heap
  assert_equal 'new', fiber.resume
end

check 'a targeted hook that disables itself, and one that a global hook disables' do
  site = fresh_site
  receiver, = receiver_for(:f)
  calls = 0
  local = TracePoint.new(*Cases::EVENTS) { |tp| (calls += 1) && tp.disable }
  local.enable(target: site)
  stressed { 2.times { site.call(receiver) } }
  local.enable(target: site)
  assert_equal ['old', 1], [call_with_hook(site, receiver, 1, ->(_) { local.disable }), calls]
end

check 'a stack overflow' do
  site = fresh('->(x) { x.call(x) }')
  TracePoint.new(*Cases::EVENTS, &:callcache_id).enable do
    assert_raises(SystemStackError, 'stack level too deep') { site.call(site) }
  end
end
