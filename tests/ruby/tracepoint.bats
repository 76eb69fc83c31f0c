#!/usr/bin/env bats
# The inline cache events as Ruby code sees them. Each file in cases/ prints a line for each case.

load ../helpers/common
load support/ruby

setup() {
	need_ruby
}

@test "every kind of receiver and call gets the right counts and reasons" {
	run_cases answers
}

@test "TracePoint: attributes, callcache_id, targets, and other hooks" {
	run_cases api
}

@test "whatever a hook does, the right method is called" {
	run_cases hooks
}

@test "the same under GC.stress" {
	STRESS=1 run_cases hooks
}

@test "counts are exact with threads and Ractors" {
	run_cases concurrency
}

@test "the C API" {
	need_extension
	run_cases c_api
}

@test "counts are exact under each JIT, and compiled code comes back" {
	need_extension
	run_cases jit
}

@test "a method that outlasts a trace goes back to YJIT" {
	need_resuming_yjit
	run_cases resume --yjit
}
