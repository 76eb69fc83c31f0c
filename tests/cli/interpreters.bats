#!/usr/bin/env bats
# probes and verify, on the default builds.

load cli

@test "probes follows perl to its library, and lists what the provider defines" {
	need_perl
	run -0 "$PROBESMITH" probes "$PERL_BIN"
	assert_equal "$(awk 'NR > 1 { print $2 }' <<<"$output")" \
		"$(sed -n 's/^ *probe \([a-z_]*\).*/\1/p' "$TOP_SRCDIR/providers/perl/perldtrace.d" |
			sed 's/__/-/g' | LC_ALL=C sort)"
	assert_contains "$output" 'name, file, line, package, depth, flags'
}

@test "probes -p reads the same as probes FILE" {
	need_ruby
	run -0 "$RUBY_BIN" --disable-gems -e 'system(ENV["PROBESMITH"], "probes", "-p", $$.to_s)'
	assert_equal "$output" "$("$PROBESMITH" probes "$RUBY_BIN")"
	assert_contains "$output" inline-cache-miss 'callcache_id, reason'
}

@test "verify sees every probe fire" {
	need_bpf_build && need_tracing && need_perl && need_ruby
	run -0 "$PROBESMITH" verify "$PERL_BIN"
	assert_contains "$output" 'All 10 probes' 'fire when enabled alone'
	run -0 "$PROBESMITH" verify "$RUBY_BIN"
	assert_contains "$output" 'All 25 probes' 'fire when enabled alone'
}

@test "verify finds a probe that is present but silent" {
	need_bpf_build && need_tracing
	build_fixture "$BATS_TEST_TMPDIR/perl" -DWITH_DIE
	refuses 1 'perl:die is silent when enabled alone' verify "$BATS_TEST_TMPDIR/perl"
}

@test "without privilege verify checks presence, and says that this is all" {
	need_bpf_build && need_perl
	run -0 unprivileged "$PROBESMITH" verify "$PERL_BIN"
	assert_contains "$output" 'All 10 probes are present' 'That is all that was checked' 'as root'
	refute_contains "$output" fired
}
