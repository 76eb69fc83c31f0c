# frozen_string_literal: true

# The right answer for 100 calls at one fresh site, for each kind of receiver and call.
require_relative '../support/cases'
require 'ostruct'

RUBY2 = Cases::VERSION < 3
STEADY = { cold: 1, monomorphic: 99 }.freeze
CHANGING = { cold: 1, class_changed: 99 }.freeze
SINGLETONS = { cold: 1, singleton: 99 }.freeze
INVALIDATED = { cold: 1, invalidated: 99 }.freeze
SHARED = RUBY2 ? { cold: 1, class_changed: 1, polymorphic: 98 } : CHANGING

# The block gives the receiver of each call.
def row(name, expected, call = 'x.f')
  check(name) do
    site = fresh_site(call)
    assert_equal(expected, reasons { 100.times { |i| site.call(yield(i)) } })
  end
end

def redefine(klass)
  klass.class_eval('def f; :again; end', __FILE__, __LINE__)
  klass.new
end

one = class_with
other = class_with
row('one class', STEADY) { one.new }
reader = class_with('attr_reader :f')
row('attr_reader', STEADY) { reader.new }
struct = Struct.new(:f)
row('a Struct reader', STEADY) { struct.new(1) }
block_method = class_with('define_method(:f) { 1 }')
row('define_method', STEADY) { block_method.new }
keywords = class_with('def f(a: 0); a; end')
row('keyword arguments', STEADY, 'x.f(a: 1)') { keywords.new }
row('a call with a block', STEADY, 'x.f { 1 }') { one.new }
row('safe navigation', STEADY, 'x&.f') { one.new }
row('a C method', STEADY, 'x.itself') { 1 }

row('two classes in turn', CHANGING) { |i| [one, other][i % 2].new }
heirs = [Class.new(one), Class.new(one)]
row('two subclasses that share the method', SHARED) { |i| heirs[i % 2].new }
row('two class objects in turn', SHARED, 'x.name') { |i| [one, other][i % 2] }
row('a new class each time, the last one collected', CHANGING) { GC.start || class_with.new }

mixin = Module.new { define_method(:f) { 1 } }
row('a new object each time after extend', SINGLETONS) { Object.new.extend(mixin) }
row('the same, the last one collected', SINGLETONS) { GC.start || Object.new.extend(mixin) }
row('an OpenStruct reader', SINGLETONS) { OpenStruct.new(f: 1).tap(&:f) } # rubocop:disable Style/OpenStructUse
# In Ruby 2, a singleton class without methods passes for its superclass.
row('a new object each time after singleton_class', RUBY2 ? STEADY : SINGLETONS) { one.new.tap(&:singleton_class) }
row('a new object after an empty instance_eval', STEADY) { one.new.tap { |object| object.instance_eval { nil } } }

victim = class_with
row('the method redefined before each call', INVALIDATED) { redefine(victim) }
row('the same with GC.start', INVALIDATED) { redefine(victim).tap { GC.start } }
heir = Class.new(victim)
row('the method redefined in a superclass', INVALIDATED) { redefine(victim) && heir.new }
row('the same with GC.start', INVALIDATED) { redefine(victim) && heir.new.tap { GC.start } }
row('unrelated methods defined before each call', STEADY) { |i| other.define_method(:"g#{i}") { i } && one.new }
row('other methods of the same class defined', RUBY2 ? INVALIDATED : STEADY) do |i|
  victim.define_method(:"g#{i}") { i } && victim.new
end

# Ruby 2 caches the absence of a method.
ghost = class_with('def method_missing(*); end')
row('method_missing', RUBY2 ? { no_method: 1, monomorphic: 99 } : { no_method: 100 }) { ghost.new }

row('x + 1 on Integers', {}, 'x + 1') { 1 }
row('x + 1 on Rationals', STEADY, 'x + 1') { 1r }
row('send has one site, for itself', STEADY, 'x.__send__(:f)') { one.new }
row("the compiler's own calls", {}, '-> { x }') { 1 }

# These instructions consult the cache to see whether they can skip the call.
{ '==' => 'x == 1', '!' => '!x', 'nil?' => 'x.nil?' }.each do |name, call|
  row("the default #{name}", STEADY, call) { one.new }
  custom = Array.new(2) { class_with("def #{name}(*); true; end") }
  row("a user-defined #{name}", STEADY, call) { custom[0].new }
  row("a user-defined #{name}, two classes in turn", CHANGING, call) { |i| custom[i % 2].new }
end
row('== on Integers', {}, 'x == 1') { 1 }
row('!= on Integers', STEADY, 'x != 1') { 1 }
row('the default != is two sites', { cold: 2, monomorphic: 198 }, 'x != 1') { one.new }
equal = class_with('def ==(other); true; end')
row('so is != with a user-defined ==', { cold: 2, monomorphic: 198 }, 'x != 1') { equal.new }
unequal = class_with('def !=(other); true; end')
row('a user-defined !=', STEADY, 'x != 1') { unequal.new }
row('an interpolated Symbol', STEADY, %("\#{x}")) { :name }
row('an interpolated object', STEADY, %("\#{x}")) { one.new }

check 'a site warmed before tracing began' do
  site = fresh_site
  site.call(one.new)
  assert_equal({ monomorphic: 100 }, reasons { 100.times { site.call(one.new) } })
end

check 'a collection changes nothing, but for the fault in 3.4' do
  site = fresh_site
  found = reasons { 100.times { site.call(GC.start || one.new) } }
  assert found == STEADY || (RUBY_VERSION.start_with?('3.4.') && found == INVALIDATED), "got #{found}"
end

check 'a site that saw another class while nothing watched' do
  site = fresh_site
  observe { site.call(one.new) }
  site.call(other.new)
  assert_equal({ class_changed: 1 }, reasons { site.call(one.new) })
end

check 'a refined method' do
  site = fresh(<<~RUBY)
    class Refined; def f; :plain; end; end
    module Refining; refine(Refined) { def f; :refined; end }; end
    using Refining
    ->(x) { x.f }
  RUBY
  assert_equal(STEADY, reasons { 100.times { assert_equal :refined, site.call(Refined.new) } })
end

# Since 3.3, Ruby caches a refined method for the class that holds it, whether or not `using` applies.
REFINED = Cases::VERSION < 3.3 ? STEADY : { cold: 1, refined: 99 }.freeze
fresh(<<~RUBY)
  class Heir < Refined; end
  module Mixed; def f; end; end
  module Refining; refine(Mixed) { def f; end }; end
RUBY
row('an inherited method that is refined elsewhere', REFINED) { Heir.new }
mixing = class_with('include Mixed')
row("a module's method that is refined elsewhere", REFINED) { mixing.new }
extended = Refined.new.extend(Comparable)
row('a refined method of one object with a singleton class', REFINED) { extended }
row('a refined class and an unrelated one in turn', CHANGING) { |i| [Refined, one][i % 2].new }

check 'an inherited method whose refinement is in use' do
  site = fresh('using Refining; ->(x) { x.f }')
  assert_equal(REFINED, reasons { 100.times { assert_equal :refined, site.call(Heir.new) } })
end

# Ruby 2 does not cache super.
{ 'def f(x); super; end' => 'x.f(1)', 'def f(...); super(...); end' => 'x.f(1)' }.each do |definition, call|
  check "#{definition} is a second site" do
    child = Class.new(class_with('def f(x); x; end'))
    child.class_eval(definition, 'case', 1)
    site = fresh_site(call)
    events = observe { 100.times { assert_equal 1, site.call(child.new) } }
    assert_equal([STEADY] * (RUBY2 ? 1 : 2), events.group_by(&:site).values.map { |own| own.map(&:reason).tally })
    assert_equal [:f], events.map(&:method_id).uniq
  end
end

check 'f(...) is a site' do
  forwarder = class_with('def f(*args); args; end')
  forwarder.class_eval('def g(...); f(...); end', 'case', 1)
  events = observe { 100.times { |i| assert_equal [i], forwarder.new.g(i) } }
  assert_equal [STEADY, 1], [events.map(&:reason).tally, events.map(&:site).uniq.size]
end

check 'a Symbol as a block has no site' do
  site = fresh_site('x.each(&:f)')
  assert_equal [:each], observe { site.call([one.new] * 3) }.map(&:method_id)
end

check 'invalidated stays so across compaction' do
  site = fresh_site
  found = reasons { 3.times { site.call(redefine(victim).tap { compact_heap }) } }
  assert_equal({ cold: 1, invalidated: 2 }, found)
end

check 'a site does not keep a class alive' do
  parent = class_with
  sites = Array.new(50) { fresh_site }
  TracePoint.new(*Cases::EVENTS) { nil }.enable { sites.each { |site| site.call(Class.new(parent).new) } }
  3.times { GC.start }
  left = ObjectSpace.each_object(parent.singleton_class).count
  assert left < 10, "#{left} of 50 classes are left"
end
