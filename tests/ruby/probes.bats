#!/usr/bin/env bats
# Ruby's probes as bpftrace sees them. Each file in cases/ prints a line for each case.

load ../helpers/common
load support/ruby

setup() {
	need_ruby
	need_tracing
	need_program bpftrace
}

@test "the method probes pair up, on every way into and out of a method" {
	run_cases method_probes
}

@test "the cache probes, method-cache-clear and the parse probes" {
	run_cases cache_probes
}

@test "a late attach, to the interpreter and to each JIT's running code" {
	need_extension
	run_cases attach
}
