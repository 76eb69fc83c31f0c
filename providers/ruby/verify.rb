# frozen_string_literal: true

# SPDX-License-Identifier: BSD-2-Clause OR Ruby

# The workload of `probesmith verify`: it makes every probe fire, and loads no library.
# It requires and loads itself, so that it need not write a file.
return if defined?(VERIFYING)

VERIFYING = true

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

begin
  raise 'expected'
rescue RuntimeError
  GC.start
end

# The require, load and parse probes. `require` takes only an absolute path that ends in .rb.
require File.expand_path(__FILE__)
load File.expand_path(__FILE__)
