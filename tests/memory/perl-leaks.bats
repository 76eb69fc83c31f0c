#!/usr/bin/env bats
# `memory` on Perl: a leak under twenty times as much garbage comes first, with its holder.
# shellcheck disable=SC2016 # Perl's and jq's variables.

load memory

# expect_leak NAME CLASS GROWTH HOLDER
expect_leak() {
	expect_metered
	expect '.sites[0] | [.line, .class, .growth, .stands_out]' "[$(line_of "$1"),\"$2\",$3,true]"
	expect '.holders[0].path' "\"$4\""
	expect '.holders[0].bytes / ([.sites[].live_bytes] | add) | . > 0.6 and . < 1.1' true
	expect "[.sites[] | select(.line == $(line_of garbage)) | [.allocated > 0, .stands_out]]" '[[true,false]]'
	expect 'del(.listing) | tostring | contains("hunter2")' false
}

finds() {
	record memory --holders -- "$PERL_BIN" "$LEAKS" "$1"
	expect_leak "$@"
	start_target "$PERL_BIN" "$LEAKS" "$1" wait
	start_tracer memory --holders -p "$TARGET" -o r.json
	proceed && wait_until target_said 'done'
	stop_tracer
	expect_leak "$@"
	wait_until is_unmetered "$TARGET"
}

@test "a growing global" {
	finds global Session false '@main::OPEN'
}

@test "a memoising hash" {
	finds memo HASH true '%seen in Cache::get'
}

@test "a list of subscribers' closures" {
	finds closures CODE false '$bus->{subscribers} in (top level)'
}

@test "a closure's lexical" {
	finds captured ARRAY true "@history in main::__ANON__ ($LEAKS:$(line_of captured))"
}

@test "a cycle" {
	finds cycle Session false 'Session{children} -> ARRAY[] -> HASH{parent} -> Session'
	expect '[.holders[] | select(.cycle)] | length' 1
}

@test "one string that grows" {
	finds string SCALAR true '$main::LOG'
}

@test "a program with no leak shows none" {
	run -0 "$PROBESMITH" memory --holders -o - -o r.json -- "$PERL_BIN" "$LEAKS" none
	assert_contains "$output" 'Nothing stands out'
	expect '[.sites[] | select(.stands_out)] + [.holders[] | select(.cycle or .bytes > 100000)]' '[]'
}

@test "two leaks in a Mojolicious application" {
	need_program curl
	start_target "$PERL_BIN" -e 'push @INC, "/usr/share/perl5"; do($0 = shift) // die $@' "$BATS_TEST_DIRNAME/perl/shop.pl"
	local url
	url=$(<target.out)
	curl -sf --noproxy '*' "$url/{stock,visit,later}" >/dev/null
	start_tracer memory --holders -p "$TARGET" -o r.json
	wait_until is_metered "$TARGET"
	curl -sf --noproxy '*' "$url/{stock,visit}?[1-300]" "$url/later?[1-50]" >/dev/null
	stop_tracer
	expect_metered
	expect '[.holders[] | select(.bytes > 50000) | .path | sub(" in .*"; "")] | sort' \
		'["$singleton->{visits}","Mojolicious::Controller{stash} -> HASH{retry} -> CODE($c) -> Mojolicious::Controller"]'
	expect '[.sites[] | select(.class == "Mojo::Headers" and .application.line == 12) | .live > 0]' '[true]'
}
