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

# YJIT has a backend for each processor, and our guard goes before every call that it compiles.
@test 'YJIT compiles calls while nobody traces' {
	need_ruby
	run -0 "$RUBY_BIN" --disable-gems --yjit --yjit-call-threshold=1 -e '
		class Base; def one = 1; end
		class Derived < Base; def one = super; end
		print Array.new(100) { Derived.new.one }.sum, " ", RubyVM::YJIT.runtime_stats[:inline_code_size] > 0'
	assert_equal "$output" '100 true'
}
