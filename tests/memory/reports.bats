#!/usr/bin/env bats
# The reports of `memory`, from a real recording in which every figure is exact.
# shellcheck disable=SC2016 # Perl's variables.

load memory
load ../cli/reports


MADE='[.sites[] | select(.function == "Library::make").live_bytes] | add'

setup() {
	need_perl && prepare_test
	mkdir -p lib/perl5
	echo 'sub Library::make { bless [ "x" x 1000 . $_[0] ], "<b>Kept" } 1' >lib/perl5/Library.pm
	printf '%s\n' 'require "./lib/perl5/Library.pm"; sub keep { our @kept = map { Library::make($_) } 1 .. shift }' \
		'sub litter { bless [ "y" x 3000 . $_ ], "Litter" for 1 .. 1000 }' 'keep(shift); litter();' >app.pl
	record memory --holders -- "$PERL_BIN" app.pl 500 2>/dev/null
	LIVE=$(jq "$MADE" r.json)
	LITTER=$(jq '.sites[] | select(.class == "Litter").allocated_bytes' r.json)
}

@test "text ranks what is alive first, and names the application's line" {
	run -0 "$PROBESMITH" report r.json
	assert_contains "${lines[0]}" 'the figures are estimates, from '
	assert_contains "${lines[2]}" ' 500 ' '<b>Kept at ' 'Library.pm:1 in Library::make, under app.pl:1'
	assert_contains "$output" '501  @main::kept' 'The site that kept most is <b>Kept at '
	run -0 "$PROBESMITH" report r.json --sort allocated_bytes --top 1
	assert_contains "${lines[2]}" 'Litter at app.pl:2'
	assert_contains "${lines[3]}" '; 1 of '
	run -0 "$PROBESMITH" report r.json --filter litter
	refute_contains "${lines[2]}" Kept
	run -0 "$PROBESMITH" report r.json --app
	assert_contains "${lines[2]}" '<b>Kept at app.pl:1 in main::keep'
}

@test "the verdict names a holder whose objects come from many lines" {
	for _ in {1..10}; do echo 'push @kept, [ "x" x 500 . $_ ] for 1 .. 100;'; done >spread.pl
	run -0 "$PROBESMITH" memory --holders -- "$PERL_BIN" spread.pl
	assert_contains "$output" 'No one line stands out, but @main::kept holds '
}

@test "a recording that is read back has the same sites and holders" {
	"$PROBESMITH" report r.json -o again.json
	expect '[.sites, .holders, .samples]' "$(jq -c '[.sites, .holders, .samples]' r.json)" again.json
}

@test "folded stacks go by live or by allocated bytes" {
	run -0 "$PROBESMITH" report r.json --format folded
	assert_contains "$output" "(top level);main::keep;Library::make $LIVE" 'are estimates'
	(($(awk '/main::litter / { print $NF }' <<<"$output") < 10000))
	run -0 "$PROBESMITH" report r.json --format folded --sort allocated_bytes
	(($(awk '/main::litter / { print $NF }' <<<"$output") >= LITTER && LITTER > 3000000))
}

@test "pprof has what is in use and what was allocated" {
	need_pprof
	"$PROBESMITH" report r.json -o r.pb.gz
	assert_contains "$(pprof -top -unit B r.pb.gz)" 'Type: inuse_space' " ${LIVE}B " 'are estimates'
	pprof -top -sample_index inuse_objects -tagfocus class=Kept r.pb.gz | grep -E '^ 500 .* Library::make'
	pprof -top -sample_index alloc_objects -tagfocus class=Litter r.pb.gz | grep -E '^ 1000 .* main::litter'
	pprof -top -sample_index alloc_space -unit B -tagfocus class=Litter r.pb.gz | grep -E "^ ${LITTER}B .* main::litter"
}

@test "--base shows what more is alive" {
	"$PROBESMITH" memory -o more.json -- "$PERL_BIN" app.pl 1000
	run -0 "$PROBESMITH" report more.json --base r.json
	assert_contains "$(grep Library::make <<<"$output")" "+$(($(jq "$MADE" more.json) - LIVE)) "
}

@test "the page has the sites, the holders and a flame graph of either kind of bytes" {
	need_program chromium node
	run -0 visit r.json 'say(rows("sites")[0]); say(rows("holders")[0]); say(find("#notes").textContent);
		clickFrame(2, 0.5); say(find("#pointed").textContent); find("#reset").click()' \
		'view.set({ weight: "alloc_space" }); clickFrame(2, 0.5); say(find("#pointed").textContent);
		type("litter"); press("sites", "Allocated"); say(rows("sites")[0])'
	assert_contains "${lines[0]}" '|500|' '<b>Kept' 'under app.pl:1'
	assert_contains "${lines[1]}" '@main::kept'
	assert_contains "${lines[2]}" 'are estimates'
	assert_contains "${lines[3]}" main::keep
	assert_contains "${lines[4]}" main::litter
	assert_contains "${lines[5]}" 'Litter app.pl:2'
}
