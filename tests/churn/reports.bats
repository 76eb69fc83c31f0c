#!/usr/bin/env bats
# The views of a recording of churn.
# shellcheck disable=SC2016

load churn

@test "text ranks the lines, with their source, subjects and libraries" {
	record_kinds_in_ruby
	run -0 "$PROBESMITH" report --sort count --top 1 r.json
	assert_contains "$output" "200  method at $PROGRAMS/kinds.rb:$(line_of kinds.rb library)" \
		'| OpenStruct.new(colour: 1)' '100 x OpenStruct.colour=' '/ostruct.rb:' 'startup_left_out' '1 of '
	refute_contains "$output" 'exception at'

	run -0 "$PROBESMITH" report --filter REFUSED r.json
	assert_equal "$(grep -c ' at /' <<<"$output")" 1
	assert_contains "$output" '100 x Refused'

	run -0 "$PROBESMITH" report --top 100 r.json
	grep ' at /' <<<"$output" | sort -c -s -k1,1nr || fail 'the costliest line is not first'
	expect '[.sites[].total_ns] | . == (sort | reverse)' true
}

@test "every format leaves out start-up unless it is asked for, but the recording keeps it" {
	record_kinds_in_perl
	local format
	for format in folded callgrind speedscope; do
		"$PROBESMITH" report --top 1000 --format "$format" -o usual r.json 2>/dev/null
		"$PROBESMITH" report --top 1000 --format "$format" --startup -o whole r.json
		assert_contains "$(<usual)" refuse
		refute_contains "$(<usual)" BEGIN
		assert_contains "$(<whole)" BEGIN
	done
	"$PROBESMITH" report -o again.json r.json
	assert_equal "$(jq -c .sites again.json)" "$(jq -c .sites r.json)"
}

@test "--app-root chooses whose line is blamed" {
	record_kinds_in_perl --app-root "$PROGRAMS/lib/perl5"
	expect 'of("exception") | map([(.file | endswith("/Thrower.pm")), .line, .library])' '[[true,8,null]]'
}

@test "a program that repeats nothing says so" {
	churn_perl 'sub f {} f()'
	expect .sites '[]'
	assert_contains "$("$PROBESMITH" report r.json)" 'Nothing was invalidated, compiled or raised.'
}

@test "the page has the lines, what mends each kind, and names as text" {
	need_program chromium
	churn_ruby 'def run = eval(%q("</script><img src=x>")); 9.times { run }' -o r.html
	chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" --no-proxy-server \
		--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "file://$PWD/r.html" >page 2>/dev/null
	assert_contains "$(<page)" '<h2>The lines that cost most</h2>' '<dt>eval: 9, in ' \
		'9 × </span>"&lt;/script&gt;&lt;img src=x&gt;"' '<canvas'
	refute_contains "$(<page)" '<img src=x'
}
