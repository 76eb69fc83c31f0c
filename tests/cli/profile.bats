#!/usr/bin/env bats
# The reports of a profile, from made-up samples: JSON, folded stacks, pprof, --base and the page.
# shellcheck disable=SC2016 # jq and JavaScript.

load reports

# 3,000 functions on 40,000 paths, most of them under 80 frames of middleware, as in Rails.
with_large_profile() {
	with_profile
	jq '[range(40000)] as $all | ($all | map(if . < 80 then 0 else 1 end)) as $counts
		| ($counts | map(. * 10000000)) as $times | .texts as $texts | def labelled($text): $counts | map(. * (1 + ($texts | index($text))) - 1);
		.functions = [range(3000) as $i | .functions[0] | .package = "ActiveRecord::ConnectionAdapters::AbstractAdapter"
			| .name = "method_\($i)_of_many" | .file = "/var/lib/gems/3.1.0/gems/activerecord-6.1.7/lib/active_record/file_\($i % 300).rb"]
		| .tree = {parent: ($all | map(if . <= 80 then . - 1 else 79 + ((. - 80) / 3 | floor) end)),
			function: ($all | map(if . < 100 then . else 100 + . % 2900 end)), line: ($all | map(. % 90 + 1)),
			process: labelled("1"), thread: labelled("11 web"), state: labelled("running"),
			samples: $counts, cpu_samples: $counts, self_cpu_ns: $times, self_wall_ns: $times}' r.json >large.json
}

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
	assert_contains "$(pprof -tags r.pprof)" 'process:' 'state:' '21 web'
}

@test "--base compares on either clock" {
	with_profile && mv r.json old.json
	with_profile '50|2|22 timer|waiting|Blog#tick@56 Kernel#sleep@0' '5|1|11 web|running|Blog#feed@52'
	assert_contains "$("$PROBESMITH" report r.json --base old.json | tr -s ' ')" 'cpu ms: 1000.000 -> 1050.000' \
		$'NAME\n 50.000 +50.000 5 +5 Blog#feed'
	assert_contains "$("$PROBESMITH" report r.json --base old.json --clock wall | tr -s ' ')" \
		$'NAME\n 3500.000 +500.000 350 +50 Kernel#sleep'
}

@test "the page has the source with each line's share, calling lines, and a search by line" {
	need_program chromium node && with_profile
	run -0 visit r.json 'say(text("#notes"), text("#summed")); say(rows("lines")[0]); say(rows("source").join("\n"))' \
		':click middleOf(button("functions", "String#gsub"))' 'say(rows("callers").join("\n"))' \
		'type("blog.rb:50"); say(text("#matched"), rows("lines").length, rows("functions"))'
	assert_equal "$output" "note: the figures are estimates, from 400 samples at 100 Hz, 100 of them on a CPU Figures are sums \
over 3 threads in 2 processes, so a time can exceed the 3.00 s of the trace.
70.00% 700.00 ms|70.00% 700.00 ms|/srv/blog.rb:49title.gsub(/<b>/, '')
||48|def slug(title)
70.00%|70.00%|49|title.gsub(/<b>/, '')
10.00%|10.00%|50|end
700.00 ms|Blog#slug /srv/blog.rb:49
200.00 ms|Blog#index /srv/blog.rb:46
10.00% matched 1 10.00% 100.00 ms|80.00% 800.00 ms|Blog#slug /srv/blog.rb:45"
}

@test "the page switches the clock, the process and the thread, and inverts the graph" {
	local top='say(rows("functions")[0], text(".figures"))'
	need_program chromium node && with_profile
	run -0 visit r.json "$top" 'pick("weight", "Clock: wall")' "$top" 'pick("thread", "thread 21")' :reload "$top" \
		'say(text("#summed")); pick("process", "process 1"); say([...find("#thread").options].filter((o) => !o.hidden).length)' "$top" \
		'pick("process", "All"); pick("weight", "Clock: CPU")' ':click middleOf(find("#inverted"))' \
		'for (const at of [[1, 0.5], [2, 0.9], [1, 0.5], [2, 0.5], [3, 0.95]]) { clickFrame(...at); say(text("#pointed")); }'
	assert_equal "$output" '90.00% 900.00 ms|90.00% 900.00 ms|String#gsub 1.00 sCPU time4.00 swall time400samples
75.00% 3.00 s|75.00% 3.00 s|Kernel#sleep 1.00 sCPU time4.00 swall time400samples
100.00% 300.00 ms|100.00% 300.00 ms|String#gsub 300.00 msCPU time300.00 mswall time30samples
Figures are sums over 1 thread in 1 process.
2
85.71% 600.00 ms|85.71% 600.00 ms|String#gsub 700.00 msCPU time700.00 mswall time70samples
String#gsub: 900.00 ms (90.00%)
Blog#index: 200.00 ms (20.00%) /srv/blog.rb:45
String#gsub: 900.00 ms (90.00%)
Blog#slug: 700.00 ms (70.00%) /srv/blog.rb:45
Blog#feed: 100.00 ms (10.00%) /srv/blog.rb:45'
}

@test "in a profile the size of Rails, search and zoom scroll to their frame, and it inverts" {
	need_program chromium node && with_large_profile
	run -0 visit large.json 'say(isSeen(frame(71, 0.5), "canvas")); type("method_70_"); say(isSeen(frame(71, 0.5), "canvas"))' \
		':click frame(71, 0.5)' 'say(isSeen(frame(8, 0.5), "canvas"), colourAt(8, 0.5), text("#matched"))' \
		':click middleOf(find("#inverted"))' 'type("method_2999_"); say(text("#matched"), text("#pointed"))'
	assert_equal "$output" $'false\ntrue\ntrue 232,121,249,255 100.00% matched\n0.17% matched all: 399.20 s (100.00%)'
}

@test "on a phone nothing is clipped, names have the whole width, and a tap fills a panel that is seen" {
	local panel='say(overflows(), isSeen({ x: 195, y: 780 }, "#neighbours"))'
	need_program chromium node && with_large_profile
	WIDTH=390 run -0 visit large.json "$panel" 'say(find("#functions td:last-child").clientWidth > 340)' \
		'middleOf(find("#graph"))' ':click frame(3, 0.5)' "$panel" 'say(isSeen(frame(3, 0.5), "canvas"))' \
		':click middleOf(find("#close"))' "$panel" ':click middleOf(find("#functions td button"))' "$panel"
	assert_equal "$output" $'0 false\ntrue\n0 true\ntrue\n0 false\n0 true'
}
