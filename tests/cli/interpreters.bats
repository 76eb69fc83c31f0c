#!/usr/bin/env bats
# probes, verify and the reports of a real profile, on the default builds.
# shellcheck disable=SC2016 # Perl.

load reports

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

@test "the page and callgrind_annotate show the source of a real program's busy line" {
	need_perl && need_program chromium node callgrind_annotate
	printf '%s\n' 'sub busy {' '  my $n = 0;' '  $n += length "<b>" x 9 until (times)[0] > 0.5;' '}' 'busy();' >app.pl
	chmod a+r app.pl
	"$PROBESMITH" profile -o r.json -o r.callgrind -- "$PERL_BIN" app.pl
	run -0 visit r.json 'say(text("h3"), text("#source [aria-current] .text"), rows("callers")[0].split("|")[1])'
	assert_equal "$output" 'main::busy $n += length "<b>" x 9 until (times)[0] > 0.5; (top level) app.pl:5'
	callgrind_annotate r.callgrind | grep -E '^ *[1-9][0-9,]+ .*until \(times\)'
}
