#!/usr/bin/env bats
# probesmith report: text, JSON, folded stacks, pprof and comparisons.
# shellcheck disable=SC2016 # jq.

load reports

@test "format 1 recordings give the same reports for good, and lose nothing when rewritten" {
	local kind
	for kind in calls faults cache; do
		"$PROBESMITH" report "$SAVED/$kind.json" -o r.txt -o r.FOLDED -o r.json
		diff "$SAVED/$kind.txt" r.txt
		diff "$SAVED/$kind.folded" r.FOLDED
	done
	for kind in "$SAVED"/*.json; do
		"$PROBESMITH" report "$kind" -o r.json
		cmp "$kind" r.json
	done
}

@test "each order, format and comparison of format 1 is what release 0.1.0 wrote" {
	need_pprof
	"$SAVED/digest" "$PROBESMITH" >digests.txt
	diff "$SAVED/digests.txt" digests.txt
}

@test "a BOM, CRLF, a pipe and unknown members do not matter" {
	edited calls '.later = {"a": [1]} | .functions[0].later = 1 | .tree.later = []'
	"$PROBESMITH" report - < <(printf '\357\273\277' && sed 's/$/\r/' r.json) >r.txt
	diff "$SAVED/calls.txt" r.txt
}

@test "a small recording needs little memory, and a large one is not called bad for the lack of it" {
	limited() (ulimit -v 40000 && "$PLAIN_PROBESMITH" report "$@")
	run -0 limited - < <(cat "$SAVED/calls.json")
	assert_contains "$output" '20 calls in'
	edited calls '.functions += [.functions[0] | . as $one | range(80000) | $one]'
	run -1 limited r.json
	assert_contains "$output" 'r.json needs more memory' 'ulimit -v'
	run -0 "$PROBESMITH" report r.json --top 1
}

@test "-o does not overwrite the recording or its base, under any name" {
	local name
	cp "$SAVED/calls.json" r.json && ln -s r.json soft.txt && ln r.json hard.txt
	for name in r.json ./r.json soft.txt hard.txt; do
		refuses 1 "-o $name would overwrite" report r.json -o other.txt -o "$name"
		refuses 1 'would overwrite' report "$SAVED/calls.json" --base r.json --format text -o "$name"
		refuses 1 'would overwrite' report - -o "$name" <r.json
	done
	cmp "$SAVED/calls.json" r.json
	[[ ! -e other.txt ]]
}

@test "--filter finds files too, also under --base" {
	run -0 "$PROBESMITH" report "$SAVED/calls.json" --filter UNIVERSAL.C
	assert_contains "$output" utf8::is_utf8 '1 of 6 rows'
	edited calls '.tree.calls |= map(. + 1)'
	run -0 "$PROBESMITH" report r.json --base "$SAVED/calls.json" --filter universal.c
	assert_contains "$output" utf8::is_utf8 '1 of 1 changed'
}

@test "notes and silent threads leave a result exact, and are in every format" {
	local format said=('note (jit_stood_aside: 1): a JIT stood aside'
		'thread 8 of process 7 made no call for 1500.000 ms of CPU; it was in main::spin (app.pl:9)'
		'thread 9 of process 7 made no call for 2.000 ms of CPU')
	need_pprof
	edited calls '.notes = {jit_stood_aside: 1} | .silent_threads = [
		{pid: 7, tid: 8, cpu_ns: 1500000000, label: "main::spin", file: "app.pl", line: 9},
		{pid: 7, tid: 9, cpu_ns: 2000000, label: "", file: "", line: 0}]'
	"$PROBESMITH" report r.json -o again.json -o r.txt -o r.html -o r.pprof 2>r.err
	assert_equal "$(jq -S . again.json)" "$(jq -S . r.json)"
	pprof -comments r.pprof >r.comments
	"$PROBESMITH" report r.json --format folded 2>r.folded >/dev/null
	"$PROBESMITH" report r.json --base "$SAVED/calls.json" >r.new
	"$PROBESMITH" report "$SAVED/calls.json" --base r.json >r.old
	for format in txt html comments folded new old; do
		assert_contains "$(<"r.$format")" "${said[@]}"
		refute_contains "$(<"r.$format")" 'inexact (' 'not exact'
	done
	assert_contains "$(<r.old)" 'the base has a note'
}

@test "(top level) has time and no calls, and is no change against a base that lacks it" {
	with_top_level
	run -0 "$PROBESMITH" report r.json --sort self --top 1
	assert_contains "$(tr -s ' ' <<<"$output")" $' 0 900.000 900.000 (top level)\n20 calls in'
	assert_contains "$("$PROBESMITH" report r.json --format folded)" $'\n(top level) 900000000'
	run -0 "$PROBESMITH" report r.json --base "$SAVED/calls.json"
	assert_contains "$(tr -s ' ' <<<"$output")" 'self ms: 50.776 -> 50.776' '0 of 0 changed'
	jq '.tree.self_ns[8] = 1000000' r.json >quicker.json
	assert_contains "$("$PROBESMITH" report quicker.json --base r.json | tr -s ' ')" '1.000 -899.000 0 +0 (top level)'
}

@test "what cannot be read is refused with its cause" {
	head -c 900 "$SAVED/calls.json" >r.json
	refuses 1 'r.json is empty or truncated' report r.json
	refuses 1 'is empty or truncated' report /dev/null
	refuses 1 'is not JSON' report "$SAVED/calls.txt"
	cat "$SAVED/calls.json" "$SAVED/calls.json" >r.json
	refuses 1 'is not JSON' report r.json
	refuses 1 'cannot read absent.json' report absent.json
	refuses 1 'Is a directory' report .
	echo '[1]' >r.json
	refuses 1 'is not a recording' report r.json
	echo '{"format": 2}' >r.json
	refuses 1 'has format 2|use a newer probesmith' report r.json
	edited calls '.kind = "flow"'
	refuses 1 'is a recording of flow' report r.json
	edited calls '.tree.parent[1] = 1'
	refuses 1 'is damaged|"parent"' report r.json
	edited calls '.functions[0].language = "perl."'
	refuses 1 'is damaged|"language"' report r.json
	edited cache '.sites[0].hits = -1'
	refuses 1 'is damaged|"hits"' report r.json
	truncate -s 257M r.json
	refuses 1 'past the limit of 256 MB' report r.json
}

@test "a failure leaves the old file, and success keeps its link and mode" {
	echo old >real.txt && chmod 640 real.txt && ln -s real.txt link.txt
	refuses 1 'cannot write absent/r.txt' report "$SAVED/calls.json" -o link.txt -o absent/r.txt
	assert_equal "$(<real.txt)" old
	"$PROBESMITH" report "$SAVED/calls.json" -o link.txt
	diff "$SAVED/calls.txt" real.txt
	assert_equal "$(stat -c '%a %F' real.txt link.txt)" $'640 regular file\n777 symbolic link'
	refuses 1 'No space left' report "$SAVED/calls.json" -o /dev/full
}

@test "a hostile name stays one frame on one line, and folded stacks warn when inexact" {
	with_hostile_names
	run -0 --separate-stderr "$PROBESMITH" report r.json --format folded
	assert_equal "${#lines[@]}" 8
	assert_equal "${lines[4]}" 'main::work;main::</script><img src=x onerror=alert(1)>a\x3bb\x0ac 48638048'
	# shellcheck disable=SC2154 # Set by run.
	assert_contains "$stderr" 'inexact (attach_gaps: 2)'
}

@test "a very deep stack is shortened, says so, and keeps its time" {
	with_tree 5000 '. - 1'
	"$PROBESMITH" report r.json -o r.folded
	assert_equal "$(awk -F';' 'NF > most { most = NF } END { print most }' r.folded)" 1024
	assert_equal "$(awk '{ sum += $NF } END { print sum }' r.folded)" 5000000
	assert_equal "$(grep -c ';main::f21;(deeper calls);main::f[0-9]* ' r.folded)" 1000
}

@test "pprof reads each kind, with the same figures" {
	need_pprof
	"$PROBESMITH" report "$SAVED/calls.json" -o calls.pb.gz
	assert_contains "$(pprof -top -unit ns calls.pb.gz)" 'Type: time' '48638048ns 95.79% 95.79% 48638048ns 95.79% main::nap'
	assert_contains "$(pprof -top -lines -sample_index calls calls.pb.gz)" '10 50.00% 50.00% 10 50.00% main::fib app.pl:1'
	"$PROBESMITH" report "$SAVED/faults.json" -o faults.pprof
	assert_contains "$(pprof -top faults.pprof)" 'Type: faults' '490 68.06% main::grow'
	"$PROBESMITH" report "$SAVED/cache.json" -o cache.pprof
	assert_contains "$(pprof -top cache.pprof)" 'Type: misses' '100 74.07% area (app.rb:3)' '99 73.33% class_changed'
}

@test "pprof has a hostile name as text, and says when it is inexact" {
	need_pprof && with_hostile_names
	"$PROBESMITH" report r.json -o r.pprof
	assert_contains "$(pprof -top r.pprof)" 'inexact (attach_gaps: 2)' '</script><img src=x onerror=alert(1)>a;b\x0ac'
}

@test "totals without sites are kept in the stacks" {
	edited cache '.sites = [] | .hits = null'
	assert_equal "$("$PROBESMITH" report r.json --format folded)" 'miss;(unknown site) 135'
}

@test "--base shows what changed, though lines and directories have moved" {
	edited calls '.tree.self_ns[4] = 638048 | .tree.calls[4] = 1 | .functions[3] += {line: 9, file: "new/app.pl"}
		| .functions[5].name = "other"'
	run -0 "$PROBESMITH" report r.json --base "$SAVED/calls.json"
	assert_equal "$output" 'seconds:               0.10 ->         0.10
calls:                   20 ->           19  -5.0%
self ms:             50.776 ->        2.776  -94.5%

    SELF ms      CHANGE       CALLS      CHANGE  NAME
      0.638     -48.000           1          -1  main::nap
      0.000      -0.013           0          -2  utf8::is_utf8
      0.013      +0.013           2          +2  utf8::other
3 of 3 changed rows shown'
}

@test "--base compares caches and faults, and only two of a kind" {
	edited cache '.sites[0] += {misses: 2, hits: 98, line: 7} | .misses -= 98 | .hits += 98 | .exact = false | .lost = {table_full: 1}'
	run -0 "$PROBESMITH" report r.json --base "$SAVED/cache.json"
	assert_contains "$(tr -s ' ' <<<"$output")" 'inexact (table_full' 'hit rate: 6.90% -> 74.48%' '2 -98 98 +98 area (app.rb)' '1 of 1'
	run -0 "$PROBESMITH" report "$SAVED/cache.json" --base r.json
	assert_contains "$output" 'the base is inexact'
	edited faults '.tree.minor_faults |= map(if . == 490 then 90 else . end)'
	run -0 "$PROBESMITH" report r.json --base "$SAVED/faults.json"
	assert_contains "$(tr -s ' ' <<<"$output")" 'minor faults: 720 -> 320' '90 -400 2 +0 main::grow'
	refuses 1 'compare two of a kind' report r.json --base "$SAVED/calls.json"
	refuses 2 '--base writes text, json' report r.json --base r.json -o r.folded
}
