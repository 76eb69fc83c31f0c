#!/usr/bin/env bats
# The reports of a profile, from made-up samples: JSON, folded stacks, pprof and --base.

load reports

@test "JSON has functions and lines on both clocks, and reads back the same" {
	with_profile
	"$PROBESMITH" report r.json -o once.json
	"$PROBESMITH" report once.json -o twice.json
	cmp once.json twice.json
	assert_equal "$(jq -c '[.estimated, .rate, .samples, (.listing | length)], (.functions[0], .lines[:3][]
		| [.name // .line, (.self_cpu_ns, .total_cpu_ns, .self_wall_ns, .total_wall_ns | . / 1e7)])' once.json)" \
		$'[true,100,400,3]\n["gsub",90,90,90,90]\n[49,70,70,70,70]\n[46,20,20,20,20]\n[50,10,10,10,10]'
	assert_equal "$("$PROBESMITH" report r.json --clock WALL --format json | jq '.lines[0].line')" 56
	jq '.tree.thread[2] = 99' r.json >bad.json
	refuses 1 'is damaged|"thread"' report bad.json
	refuses 2 "--clock takes cpu or wall, not 'sun'" report r.json --clock sun
	refuses 2 '--clock is for a profile' report "$SAVED/calls.json" --clock wall
}

@test "folded stacks follow the clock, and say that they are estimates" {
	with_profile
	run -0 --separate-stderr "$PROBESMITH" report r.json --format folded
	assert_contains "$output" 'Blog#index;Blog#slug;String#gsub 600000000' 'Blog#index;Blog#slug 100000000'
	refute_contains "$output" sleep
	# shellcheck disable=SC2154 # Set by run.
	assert_contains "$stderr" 'estimates, from 400 samples at 100 Hz, 100 of them on a CPU'
	assert_contains "$("$PROBESMITH" report r.json --format folded --clock wall)" 'Blog#tick;Kernel#sleep 3000000000'
}

@test "pprof has lines, labels and the period" {
	need_pprof && with_profile
	"$PROBESMITH" report r.json -o r.pprof
	assert_contains "$(pprof -raw r.pprof)" 'PeriodType: cpu nanoseconds' 'Period: 10000000' 'estimates, from 400'
	assert_contains "$(pprof -top -lines r.pprof)" 'Type: cpu' '700ms 70.00% Blog#slug /srv/blog.rb:49'
	assert_contains "$(pprof -top -sample_index wall -tagfocus 'thread=22 timer' r.pprof)" '3s 75.00% Kernel#sleep'
	assert_contains "$(pprof -tags r.pprof)" 'process: Total 1.0s' '300.0ms (30.00%): 21 web' '1.0s ( 100%): running'
	"$PROBESMITH" report r.json --clock wall -o wall.pprof
	assert_contains "$(pprof -raw wall.pprof)" 'PeriodType: wall nanoseconds' 'Period: 10000000'
}

@test "--base compares on either clock, and what chance explains is no change" {
	with_profile && mv r.json old.json
	with_profile '150|2|22 timer|waiting|Blog#tick@56 Kernel#sleep@0' '20|1|11 web|running|Blog#feed@52' \
		'5|1|11 web|running|Blog#index@47 Blog#slug@50'
	assert_contains "$("$PROBESMITH" report r.json --base old.json | tr -s ' ')" 'cpu ms: 1000.000 -> 1250.000' \
		$'NAME\n 200.000 +200.000 20 +20 Blog#feed' '1 more changed by less than the sampling error'
	assert_contains "$("$PROBESMITH" report r.json --base old.json --clock wall | tr -s ' ')" \
		$'NAME\n 4500.000 +1500.000 450 +150 Kernel#sleep'
}

@test "a page written with --app keeps the source" {
	with_profile
	"$PROBESMITH" report r.json --app -o r.html 2>r.err
	grep -q '"line": 49, "code": "    title.gsub' r.html
}
