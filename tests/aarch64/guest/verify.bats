#!/usr/bin/env bats
# That this is the machine that it is meant to be, and that every probe fires on it.

load ../../helpers/common

@test 'the kernel is for arm64, and has Yama' {
	assert_equal "$(uname -m)" aarch64
	assert_contains "$(</proc/sys/kernel/yama/ptrace_scope)" 0
}

@test "Perl's probes fire" {
	need_perl
	run -0 "$PROBESMITH" verify "$PERL_BIN"
	assert_contains "$output" 'fire when enabled alone'
}

@test "Ruby's probes fire" {
	need_ruby
	run -0 "$PROBESMITH" verify "$RUBY_BIN"
	assert_contains "$output" 'fire when enabled alone'
}
