#!/usr/bin/env bats
# The page of a profile, made up of known samples, in Chromium.
# shellcheck disable=SC2016 # jq and JavaScript.

load reports

# 3,000 functions on 40,000 paths, most of them under 80 frames of middleware, as in Rails.
with_large_profile() {
	local large=$BATS_FILE_TMPDIR/large.json
	ln -s "$large" large.json
	[[ ! -s $large ]] || return 0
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

@test "the source has each line's share, callers have their lines, and a line can be searched for" {
	local marked='say(text("h3"), find("#source [aria-current]").cells[2].textContent)'
	need_program chromium node
	with_profile '5|1|11 web|running|Blog#index@47 Blog#slug@0' '95|1|11 web|running|Blog#index@47 Blog#slug@49'
	run -0 visit r.json 'say(text("#notes"), text("#summed")); say(rows("lines").join("\n")); say(rows("source").join("\n"))' \
		':click middleOf(button("functions", "String#gsub"))' 'say(rows("callers").join("\n"))' \
		':click middleOf(button("callers", "Blog#index"))' :reload "$marked" \
		':click middleOf(button("lines", "/srv/blog.rb:50"))' "$marked" \
		'type("blog.rb:50"); say(text("#matched"), rows("lines").length, rows("functions"))' \
		'type("title.gsub"); say(text("#matched"), rows("lines").length)'
	assert_equal "$output" "note: the figures are estimates, from 500 samples at 100 Hz, 200 of them on a CPU Figures are sums \
over 3 threads in 2 processes, so a time can exceed the 3.00 s of the trace.
82.50% 1.65 s|82.50% 1.65 s|/srv/blog.rb:49title.gsub(/<b>/, '')
10.00% 200.00 ms|10.00% 200.00 ms|/srv/blog.rb:46
5.00% 100.00 ms|5.00% 100.00 ms|/srv/blog.rb:50end
2.50% 50.00 ms|2.50% 50.00 ms|/srv/blog.rb, at no known line
0.00% 0 ns|85.00% 1.70 s|/srv/blog.rb:47
0.00% 0 ns|5.00% 100.00 ms|/srv/blog.rb:53
||48|def slug(title)
82.50%|82.50%|49|title.gsub(/<b>/, '')
5.00%|5.00%|50|end
2.50%|2.50%|?|(no known line of this file)
35.00% 700.00 ms|Blog#slug /srv/blog.rb:49
10.00% 200.00 ms|Blog#index /srv/blog.rb:46
Blog#index 46
Blog#slug 50
5.00% matched 1 55.00% 1.10 s|90.00% 1.80 s|Blog#slug /srv/blog.rb:45
82.50% matched 1"
}

@test "the clock, the process and the thread can be chosen, and the graph inverted" {
	local top='say(rows("functions")[0], text(".figures"))'
	need_program chromium node && with_profile
	run -0 visit r.json "$top" 'say(options("thread")); pick("thread", "thread 22"); say(text("#matched")); pick("thread", "All")' \
		'pick("weight", "Clock: wall"); say(options("thread")[1])' "$top" 'pick("thread", "thread 21")' :reload "$top" \
		'say(text("#summed")); pick("process", "process 1"); say(options("thread"))' "$top" \
		'pick("process", "All"); pick("weight", "Clock: CPU")' ':click middleOf(find("#inverted"))' \
		'for (const at of [[1, 0.5], [2, 0.9], [1, 0.5], [2, 0.5], [3, 0.95]]) { clickFrame(...at); say(text("#pointed")); }'
	assert_equal "$output" '90.00% 900.00 ms|90.00% 900.00 ms|String#gsub 1.00 sCPU time4.00 swall time400samples
All threads,thread 11 web (70.00%),thread 21 web (30.00%),thread 22 timer (0.00%)
There is no CPU time here.
thread 22 timer (75.00%)
75.00% 3.00 s|75.00% 3.00 s|Kernel#sleep 1.00 sCPU time4.00 swall time400samples
100.00% 300.00 ms|100.00% 300.00 ms|String#gsub 300.00 msCPU time300.00 mswall time30samples
Figures are sums over 1 thread in 1 process.
All threads,thread 11 web (100.00%)
85.71% 600.00 ms|85.71% 600.00 ms|String#gsub 700.00 msCPU time700.00 mswall time70samples
String#gsub: 900.00 ms (90.00%)
Blog#index: 200.00 ms (20.00%) /srv/blog.rb:45
String#gsub: 900.00 ms (90.00%)
Blog#slug: 700.00 ms (70.00%) /srv/blog.rb:45
Blog#feed: 100.00 ms (10.00%) /srv/blog.rb:45'
}

@test "the application alone has what its libraries used, and names in a profile stay text" {
	local top='say(rows("lines")[0], rows("functions").length, document.images.length)'
	need_program chromium node && with_profile
	jq '(.functions[] | select(.name == "slug").file) = "/srv/gems/slug.rb" | .texts |= map(sub("web"; "</script><img>"))
		| .listing += [{file: "/srv/blog.rb", line: 47, code: "</script><img>"}]' r.json >gems.json
	run -0 visit gems.json "$top" 'find("#app").focus()' ':click centreOf(find("#app"))' "$top" 'say(document.activeElement.id)' \
		'pick("process", "process 2"); say(options("thread")[1])' :reload "$top" :back :back "$top"
	assert_equal "$output" '70.00% 700.00 ms|70.00% 700.00 ms|/srv/gems/slug.rb:49 4 0
70.00% 700.00 ms|70.00% 700.00 ms|/srv/blog.rb:47</script><img> 2 0
app
thread 21 </script><img> (100.00%)
66.67% 200.00 ms|66.67% 200.00 ms|/srv/blog.rb:46 2 0
70.00% 700.00 ms|70.00% 700.00 ms|/srv/gems/slug.rb:49 4 0'
}

@test "at the size of Rails, search and zoom scroll to their frame, and Enter reaches one too narrow to draw" {
	need_program chromium node && with_large_profile
	run -0 visit large.json 'say(isSeen(frame(71, 0.5), "canvas")); type("method_70_"); say(isSeen(frame(71, 0.5), "canvas"))' \
		':click frame(71, 0.5)' 'say(isSeen(frame(8, 0.5), "canvas"), colourAt(8, 0.5), text("#matched"))' \
		':click middleOf(find("#inverted"))' 'type("method_2999_"); say(text("#matched"), text("#pointed")); find("#search").focus()' \
		':keys Enter' 'say(text("#matched"), text("#pointed").match(/method_\d+/), isSeen(frame(8, 0.5), "canvas"))'
	assert_equal "$output" 'false
true
true 232,121,249,255 100.00% matched
0.09% matched; Enter zooms to it all: 399.20 s (100.00%)
0.09% matched method_2999 true'
	# That share, as the tracer works it out: 340 ms of 399.2 s.
	assert_contains "$("$PROBESMITH" report large.json --filter method_2999_ | tr -s ' ')" '0.1% 340.0 Active'
}

@test "on a phone nothing is clipped, names have the whole width, and a tap fills a panel that is seen" {
	local panel='say(overflows(), isSeen({ x: 195, y: 780 }, "#neighbours"))'
	need_program chromium node && with_large_profile
	WIDTH=390 run -0 visit large.json "$panel" 'say(find("#functions td:last-child").clientWidth > 340)' \
		'type("method_70_"); say(isSeen(frame(71, 0.5), "canvas"), isSeen(centreOf(find("#search")), "#search")); type("")' \
		':click frame(71, 0.5)' "$panel" 'say(isSeen(frame(8, 0.5), "canvas"), isSeen(centreOf(find("#pointed")), "#pointed"))' \
		':click middleOf(find("#close"))' "$panel" ':click middleOf(find("#lines td button"))' "$panel" \
		'say(isSeen(centreOf(find("#source [aria-current]")), "#source"))'
	assert_equal "$output" $'0 false\ntrue\ntrue true\n0 true\ntrue true\n0 false\n0 true\ntrue'
}
