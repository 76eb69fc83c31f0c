#!/usr/bin/env bats
# report --base, with --fail-over and --per, and its formats.

load periods

# gate STATUS OPTIONS...: r.json against the saved recording of calls.
gate() {
	run "-$1" "$PROBESMITH" report r.json --base "$SAVED/calls.json" "${@:2}"
}

@test "counts are gated, times are not, and the rows that fail are named" {
	edited calls '.tree.self_ns |= map(. * 25)'
	gate 0 --fail-over 0
	assert_contains "$output" 'passed: nothing grew by more than 0%'
	gate 3 --fail-over 10 --sort self
	assert_contains "$output" 'over 10%: main::nap: self ms 48.638 -> 1215.951'
	refute_contains "$output" '%: utf8::is_utf8'
	edited calls '.tree.calls[4] = 3'
	gate 0 --fail-over 50
	gate 3 --fail-over 49% -o r.txt
	assert_equal "$output" 'probesmith: over 49%: main::nap: calls 2 -> 3 (+50.0%)'
	assert_contains "$(<r.txt)" 'main::nap  FAILS' 'FAILED: 1 grew'
	gate 0 --fail-over 1 --filter fib
}

@test "a new row fails by its share of the whole, and so can the whole" {
	edited calls '.functions[3].name = "doze"'
	gate 0 --fail-over 10
	gate 3 --fail-over 9
	assert_contains "$output" 'main::doze: calls 0 -> 2 (new)'
	edited calls '.tree.calls |= map(. * 2)'
	gate 3 --fail-over 99
	assert_contains "$output" '(all): calls 20 -> 40'
}

@test "--per compares for each call, whatever the length of the runs" {
	edited calls '.tree.calls |= map(. * 3)'
	gate 0 --fail-over 0 --per main::work
	assert_contains "$output" 'for each call of main::work: 2 -> 6 calls'
	edited calls '.tree.calls |= map(. * 3) | .tree.calls[4] = 9'
	gate 3 --fail-over 10 --per work
	assert_contains "$output" 'main::nap: calls 1.000 -> 1.500'
	gate 1 --per absent
	assert_contains "$output" 'calls.json has counted no call of absent'
	gate 0 --base "$SAVED/calls.json" --per work
	assert_contains "$output" '4 -> 6 calls'
}

@test "samples fail only beyond their error" {
	with_profile && mv r.json old.json
	with_profile '10|1|11 web|running|Blog#index@47 Blog#slug@50'
	run -0 "$PROBESMITH" report r.json --base old.json --fail-over 5
	with_profile '40|1|11 web|running|Blog#index@47 Blog#slug@50'
	run -3 "$PROBESMITH" report r.json --base old.json --fail-over 5
	assert_contains "$output" 'Blog#slug: cpu ms 100.000 -> 500.000'
	refuses 1 '--per needs a count of calls, which profile has not' report r.json --base old.json --per Blog#index
}

@test "the cache is gated by its misses" {
	edited cache '.sites[0].misses += 50 | .misses += 50'
	run -3 "$PROBESMITH" report r.json --base "$SAVED/cache.json" --fail-over 40
	assert_contains "$output" 'area (app.rb): misses 100 -> 150'
}

@test "JSON and Markdown have the verdict, and names stay text" {
	edited calls '.tree.calls[4] = 50 | .functions[5].name = "a|b` @all <img>" | .exact = false | .lost = {attach_gaps: 1}'
	gate 3 --fail-over 20 -o d.json -o d.md
	assert_equal "$(jq -c '[.kind, .failed, .new.exact, (.rows[] | select(.fails) | .name, .calls)]' d.json)" \
		'["comparison",true,false,"main::nap",{"before":2,"after":50,"error":0}]'
	# shellcheck disable=SC2016 # Markdown.
	assert_contains "$(<d.md)" 'FAILED: 2 grew' '| ` main::nap ` | 2 | 50 | +2400.0% **fails** |' \
		'| ` utf8::a\x7cb\x60 @all <img> ` | 0 | 2 | new |' '` inexact (attach_gaps: 1)'
}

@test "a gate that could not judge does not pass" {
	refuses 2 '--fail-over is for a comparison' report "$SAVED/calls.json" --fail-over 5
	refuses 2 'takes a percentage' report "$SAVED/calls.json" --base "$SAVED/calls.json" --fail-over ''
	refuses 2 'takes a percentage' report "$SAVED/calls.json" --base "$SAVED/calls.json" --fail-over 5,5
	refuses 2 'markdown is for a comparison' report "$SAVED/calls.json" -o r.md
	refuses 1 'no row matches --filter qeury' report "$SAVED/calls.json" --base "$SAVED/calls.json" --fail-over 5 --filter qeury
	edited calls '.timed = false'
	refuses 1 'r.json has no times' report r.json --base "$SAVED/calls.json" --fail-over 5 --sort self
}
