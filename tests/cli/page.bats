#!/usr/bin/env bats
# The HTML report, used in Chromium.
# shellcheck disable=SC2016 # JavaScript.

load reports

@test "calls: the graph zooms and searches, and the table sorts and has callers and callees" {
	need_program chromium node
	run -0 visit "$SAVED/calls.json" '
		say(find("#inexact"), rows("functions")[0]);
		press("functions", "Calls"); say(rows("functions")[0]);
		clickFrame(2, 0.98); say(find("#pointed").textContent);
		clickFrame(3, 0.5); say(find("#pointed").textContent);
		find("#reset").click(); clickFrame(2, 0.5); say(find("#pointed").textContent); find("#reset").click();
		type("NAP"); say(find("#matched").textContent, rows("functions").length, colourAt(2, 0.5)); type("");
		press("functions", "main::fib"); say(rows("callers")); say(rows("callees"));
		find("#weight").selectedIndex = 1; find("#weight").onchange(); clickFrame(2, 0.25); say(find("#pointed").textContent);'
	assert_equal "$output" ' 48.64 ms|48.64 ms|2|main::nap app.pl:2
57.6 µs|57.6 µs|10|main::fib app.pl:1
main::__ANON__: 1.99 ms (3.92%) app.pl:4
main::grow: 1.97 ms (3.88%) app.pl:3
main::nap: 48.64 ms (95.79%) app.pl:2
95.79% matched 1 232,121,249,255
57.6 µs|2|main::work app.pl:4,36.8 µs|8|main::fib app.pl:1
36.8 µs|8|main::fib app.pl:1
main::fib: 10 (50.00%) app.pl:1'
	assert_equal "$(grep -cE '(src|href)=|https?:|url\(' r.html)" 0
}

@test "hostile names stay text, and an inexact result says so at the top" {
	need_program chromium node && with_hostile_names
	run -0 visit r.json 'say(document.body.firstElementChild.textContent); say(document.title);
		press("functions", "main::<"); say(rows("functions")[0]); say(document.images.length, "images")'
	assert_contains "$output" 'This result is not exact' 'attach_gaps: 2' 'inexact (<img>: 1)' \
		'probesmith calls: </title><img>' 'main::</script><img src=x onerror=alert(1)>a;b\x0ac' $'\n0 images'
}

@test "100,000 stacks, half of them in one chain" {
	need_program chromium node && with_tree 100000 'if . < 50000 then (. - 1) / 7 | floor else . - 1 end'
	run -0 visit r.json 'say(find(".figures").textContent); say(rows("functions").length);
		press("functions", "Show more"); say(rows("functions").length);
		type("f999"); press("functions", "main::f999"); say(rows("functions")[0].split("|")[2]);
		clickFrame(1, 0.5); say(find("#pointed").textContent, text("#graph > :not(canvas, [hidden])"))'
	assert_equal "$output" '100.00 mstime100,000calls1,000functions100,000stacks
100
200
100
main::f0: 100.00 ms (100.00%) app.pl:1 The graph draws 200 levels at a time. Zoom in for deeper ones.'
}

@test "the other saved recordings, without times or without sites, give pages with their figures" {
	local name steps=()
	need_program chromium node
	for name in anonymous-1 totals unpatched untimed; do
		"$PROBESMITH" report "$SAVED/$name.json" -o "$name.html" 2>r.err
		steps+=(":open $name.html" 'say(text(".figures"), "/", find("#functions") ? rows("functions")[0] : rows("sites").length)')
	done
	run -0 visit "$SAVED/calls.json" "${steps[@]}"
	assert_equal "$output" '16,733calls32functions42stacks / 3,001|Class#new
82misses5hits5.75%hit rate / 0
78misses2,796misses a second / 0
33calls3functions6stacks / 27|main::fib app.pl:1'
}

@test "faults have their own columns" {
	need_program chromium node
	run -0 visit "$SAVED/faults.json" 'say(rows("functions")[0]); clickFrame(1, 0.9); say(find("#pointed").textContent.trim())'
	assert_equal "$output" $'490|0|490|2|main::grow app.pl:3\n(top level): 230 (31.94%)'
}

@test "cache: sites with their source, classes and reasons, remedies, and invalidations" {
	need_program chromium node
	run -0 visit "$SAVED/cache.json" 'say(find(".figures").textContent); say(rows("sites")[0]);
		say(find("#remedies").textContent); say(rows("invalidations")[0]); type("shapes[i"); say(rows("sites").length, "left")'
	assert_contains "$output" '135misses10hits6.90%hit rate' '100|0|area app.rb:3100.times { |i| shapes[i % 2].area }' \
		'classes: A 50, B 50' 'reasons: class_changed 99, cold 1' 'class_changed: 99The site sees several classes' \
		'10|A#name app.rb:4' $'\n2 left'
}

@test "the view is in the URL: Back, Forward and reloading keep it, with the controls" {
	local state='say(find("#weight").selectedOptions[0].text, `"${find("#search").value}"`, text("#pointed"),
		text("#functions [aria-sort]"), find("#neighbours h3")?.textContent)'
	need_program chromium node
	run -0 visit "$SAVED/calls.json" 'pick("weight", "Width: calls")' ':click frame(2, 0.25)' 'type("f"); type("fi")' \
		'press("functions", "Total")' "$state" :reload "$state" :back :back "$state" :back :back "$state" :forward "$state" \
		'location.hash = "zoom=99.x&function=-1&sort-functions=9&weight=no&thread=no"' :reload "$state"
	assert_equal "$output" 'Width: calls "fi" main::fib: 10 (50.00%) app.pl:1 Total main::fib
Width: calls "fi" main::fib: 10 (50.00%) app.pl:1 Total main::fib
Width: calls "" main::fib: 10 (50.00%) app.pl:1 Self main::fib
Width: time "" all: 50.78 ms (100.00%) Self 
Width: calls "" all: 20 (100.00%) Self 
Width: time "" all: 50.78 ms (100.00%) Self '
}

@test "keys zoom the graph and reach the callers, and the mouse neither zooms twice nor leaves its figures" {
	local pointed='say(text("#pointed"), location.hash)' focus='say(document.activeElement.textContent)'
	need_program chromium node
	run -0 visit "$SAVED/calls.json" 'find("#reset").focus()' ':keys Tab ArrowDown ArrowDown ArrowRight Enter' "$pointed" \
		':keys Escape' "$pointed" ':keys Home' "$pointed" \
		':double frame(2, 0.98)' "$pointed" ':hover frame(3, 0.5)' "$pointed" ':hover ({ x: 5, y: 5 })' "$pointed" \
		'button("functions", "main::grow").focus()' ':keys Enter Tab Tab Tab Tab Tab' "$focus" 'say(rows("callers"))' \
		':keys Escape' "$focus"
	assert_equal "$output" 'main::__ANON__: 1.99 ms (3.92%) app.pl:4 #zoom=4.1&function=1
main::work: 50.78 ms (100.00%) app.pl:4 #zoom=4&function=4
all: 50.78 ms (100.00%) 
main::__ANON__: 1.99 ms (3.92%) app.pl:4 #zoom=4.1&function=1
main::grow: 1.97 ms (3.88%) app.pl:3 #zoom=4.1&function=1
main::__ANON__: 1.99 ms (3.92%) app.pl:4 #zoom=4.1&function=1
main::__ANON__
1.97 ms|2|main::__ANON__ app.pl:4
main::grow'
}

@test "search finds places and says when it finds nothing; (top level) has no caller; sums are labelled" {
	need_program chromium node && with_top_level
	run -0 visit r.json 'for (const words of ["app.pl:3 ", "universal.c", "__ANON__[app.pl:4]", "absent"]) {
			type(words); say(rows("functions").length, text("#matched"), text("#functions p span")); }
		type(""); say(rows("functions")[0]); press("functions", "(top"); say(rows("callers").length, text("#summed"))'
	assert_equal "$output" '1 0.21% matched 
1 0.00% matched; Enter zooms to it 
1 0.21% matched 
0 Nothing matches. Nothing matches.
900.00 ms|900.00 ms|0|(top level)
0 Figures are sums over all threads and processes, so a time can exceed the 101.27 ms of the trace.'
}

@test "cache: the worst sites have misses, search finds reasons and places, and a phone has room" {
	need_program chromium node && edited cache '.sites[3] += {hits: 5, misses: 0, reasons: {}} | .sites[0].code += "x" * 200'
	WIDTH=390 run -0 visit r.json 'say(rows("sites").length, overflows())' ':click middleOf(find("#hitting"))' \
		'say(rows("sites").length)' 'type("class_changed ")' :reload 'say(rows("sites").length, text("#invalidations p span"))' \
		'type("app.rb:4"); say(rows("sites").length, rows("invalidations").length)'
	assert_equal "$output" $'25 0\n26\n1 Nothing matches.\n3 1'
}
