# frozen_string_literal: true

# SPDX-License-Identifier: BSD-2-Clause OR Ruby

# The workload of `probesmith verify`: it makes every probe fire, and loads no library.
# It requires and loads itself, so that it need not write a file.
# Its argument is the name of the probe that is enabled.
return if defined?(VERIFYING)

VERIFYING = true

# Only jit-invalidate needs YJIT, which Ruby 3.1 and 3.2 cannot turn on once they have started.
if ARGV.first == 'jit-invalidate' && !(defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?)
  no_jit = 77
  exit no_jit if !defined?(RubyVM::YJIT) || ENV.key?('RUBY_YJIT_ENABLE')
  exec({ 'RUBY_YJIT_ENABLE' => '1' }, '/proc/self/exe', '--disable-gems', __FILE__, *ARGV)
end

# method-cache-clear
class Sample
  def size
    0
  end
end

# The method and inline cache probes, and the allocations.
3.times do |round|
  Sample.new.size
  [[round], { round => round }, String.new("text #{round}"), :"symbol_#{round}"].each(&:inspect)
  Array.new(round)
  {}.store(round, round)
end

# constant-cache-clear, and jit-invalidate once the reader has been compiled.
LIMIT = 1
def limit
  LIMIT
end
200.times { limit }
Object.send(:remove_const, :LIMIT)

# regex-compile and eval-string.
Regexp.new("pattern #{Process.pid}")
eval('Sample.new', binding, __FILE__, __LINE__)

# object-sample takes one object in a hundred.
Array.new(1000) { Sample.new }

# The probes of the global VM lock.
Thread.new { Thread.pass }.join

begin
  raise 'expected'
rescue RuntimeError
  GC.start
end

# The require, load and parse probes. `require` takes only an absolute path that ends in .rb.
require File.expand_path(__FILE__)
load File.expand_path(__FILE__)
