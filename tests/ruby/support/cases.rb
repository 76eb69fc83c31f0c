# frozen_string_literal: true

# The frame of the cases. It uses no library, so that they also run on miniruby, which is all that
# a RUBY_DEBUG build needs to make, and so that no library's calls or hooks get in the way.
module Cases
  VERSION = RUBY_VERSION.split('.').first(2).join('.').to_f
  EVENTS = %i[inline_cache_hit inline_cache_miss].freeze
  Event = Struct.new(:event, :receiver, :method_id, :path, :lineno, :site, :reason)
  Failure = Class.new(StandardError)

  def check(name)
    yield
    puts "ok - #{name}"
  rescue StandardError => e
    puts "not ok - #{name}", "  #{e.class}: #{e.message}", *e.backtrace.first(4).map { |line| "  #{line}" }
    at_exit { exit false }
  end

  def assert_equal(expected, actual)
    raise Failure, "expected #{expected.inspect}, got #{actual.inspect}" unless expected == actual
  end

  def assert(condition, problem)
    raise Failure, problem unless condition
  end

  def assert_raises(error, message)
    yield
  rescue error => e
    assert_equal message, e.message
  else
    raise Failure, "expected #{error}"
  end

  # Compiles and runs code under the file name that `observe` watches.
  def fresh(code, path = 'case')
    RubyVM::InstructionSequence.compile(code, path).eval
  end

  # A lambda whose body is one call site that has never run.
  def fresh_site(call = 'x.f')
    fresh("->(x) { #{call} }")
  end

  def class_with(body = 'def f; :f; end', superclass = Object)
    Class.new(superclass).tap { |klass| klass.class_eval(body, 'class', 1) }
  end

  def recorder(events)
    TracePoint.new(*EVENTS) do |tp|
      next unless tp.path == 'case'

      events << Event.new(tp.event, tp.self, tp.method_id, tp.path, tp.lineno, tp.callcache_id, tp.cache_reason)
    end
  end

  # The events that code made by `fresh` causes while the block runs.
  def observe(**options)
    events = []
    tracepoint = recorder(events)
    tracepoint.enable(**options)
    yield
    events
  ensure
    tracepoint.disable
  end

  def reasons(&block)
    observe(&block).map(&:reason).tally
  end

  def compact_heap
    return GC.start unless GC.respond_to?(:compact)
    return GC.compact if VERSION < 3.3

    GC.verify_compaction_references(expand_heap: true, toward: :empty)
  end
end

GC.disable # In 3.4.5 a collection empties the caches, so the cases choose their moments.
$stdout.sync = true
$VERBOSE = nil # methods are redefined on purpose
TOPLEVEL_BINDING.receiver.extend(Cases)

# Without this line of output, a file that exited half-way would pass.
at_exit { puts 'all cases have run' unless $! } # rubocop:disable Style/SpecialGlobalVars
