# frozen_string_literal: true

# Counts the inline caches' hits and misses in a workload: with the events if this Ruby has them,
# else with the counters of USE_DEBUG_COUNTER, which it prints to standard error.
#
# Usage: count.rb [plain] rdoc|RUBY-CODE
#
# `plain` compiles no instruction that checks a cache before it sends, such as opt_eq.
RubyVM::InstructionSequence.compile_option = { specialized_instruction: false } if ARGV.delete('plain')

source = ARGV.last
if source == 'rdoc'
  source = "ARGV.replace(%w[1])\n#{File.read(File.expand_path('../../../bench/ruby/rdoc.rb', __dir__))}"
  RubyVM::InstructionSequence.compile(source).eval # Loading runs `alias`, which the events do not count.
end
workload = RubyVM::InstructionSequence.compile(source)
hits = misses = 0
GC.disable

# Either way, the same number of calls around the workload is counted with it.
if TracePoint.method_defined?(:callcache_id)
  tracepoints = [TracePoint.new(:inline_cache_hit) { hits += 1 }, TracePoint.new(:inline_cache_miss) { misses += 1 }]
  tracepoints.each(&:enable)
  workload.eval
  tracepoints.each(&:disable)
  puts "#{hits} #{misses}"
else
  RubyVM.reset_debug_counters
  workload.eval
  RubyVM.show_debug_counters
end
