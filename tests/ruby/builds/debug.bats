#!/usr/bin/env bats
# The cases on a miniruby with RUBY_DEBUG=1, which has the VM's assertions and stack canaries.

load ../../helpers/common
load ../support/ruby

setup_file() {
	copy_tree "ruby@$RUBY_RELEASE" "ruby@$RUBY_RELEASE"
	find "$TREE" -maxdepth 1 -name '*.o' -delete
	remake miniruby '-DRUBY_DEBUG=1 -DVM_CHECK_MODE=1'
	export RUBY_BIN=$TREE/miniruby
}

@test "the build has the assertions" {
	grep -qF 'iseq_local_events & ~' "$RUBY_BIN" || grep -qF 'local_hook_events & ~' "$RUBY_BIN"
}

@test "the right answers" {
	run_cases answers "-I$TREE/lib"
}

@test "the API" {
	run_cases api
}

@test "hooks" {
	run_cases hooks
}

@test "hooks under GC.stress" {
	STRESS=1 run_cases hooks
}

@test "threads and Ractors" {
	run_cases concurrency
}

@test "the same with every probe on" {
	cp "$RUBY_BIN" "$RUBY_BIN-on"
	RUBY_BIN=$RUBY_BIN-on
	ruby "-r$TOP_SRCDIR/tests/ruby/support/suite.rb" -e 'Suite.raise_semaphores(ARGV[0])' "$RUBY_BIN"
	run_cases answers "-I$TREE/lib"
	run_cases api
	run_cases hooks
	run_cases concurrency
}
