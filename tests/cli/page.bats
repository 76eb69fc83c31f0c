#!/usr/bin/env bats
# The HTML report, used in Chromium.

load reports

# visit RECORDING SCRIPT: prints what SCRIPT says on the page. The browser has no network.
visit() {
	local offline=(unshare -n)
	unshare -n true 2>/dev/null || offline=(unshare -rn)
	"$PROBESMITH" report "$1" -o r.html 2>/dev/null
	printf '<script>%s\nrun(() => { %s });</script>' "$(<"$TOP_SRCDIR/tests/cli/visitor.js")" "$2" >>r.html
	HOME=$PWD timeout 600 "${offline[@]}" chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
		--window-size=1200,800 --dump-dom r.html 2>chromium.log >dom.html
	printf '%b\n' "$(sed -n 's/%/\\x/g; s/^SAID //p' dom.html)"
}

@test "calls: the graph zooms and searches, and the table sorts and has callers and callees" {
	need_program chromium
	# shellcheck disable=SC2016 # JavaScript.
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
57.6 µs|2|main::work,0.0 µs|8|main::fib
0.0 µs|8|main::fib
main::fib: 10 (50.00%) app.pl:1'
	assert_equal "$(grep -cE '(src|href)=|https?:|url\(' r.html)" 0
}

@test "hostile names stay text, and an inexact result says so at the top" {
	need_program chromium && with_hostile_names
	run -0 visit r.json 'say(document.body.firstElementChild.textContent); say(document.title);
		press("functions", "main::<"); say(rows("functions")[0]); say(document.images.length, "images")'
	assert_contains "$output" 'This result is not exact' 'attach_gaps: 2' 'inexact (<img>: 1)' \
		'probesmith calls: </title><img>' 'main::</script><img src=x onerror=alert(1)>a;b\x0ac' $'\n0 images'
}

@test "100,000 stacks, half of them in one chain" {
	need_program chromium && with_tree 100000 'if . < 50000 then (. - 1) / 7 | floor else . - 1 end'
	run -0 visit r.json 'say(find(".figures").textContent); say(rows("functions").length);
		press("functions", "Show more"); say(rows("functions").length);
		type("f999"); press("functions", "main::f999"); say(rows("functions")[0].split("|")[2]);
		clickFrame(1, 0.5); say(find("#pointed").textContent)'
	assert_equal "$output" '100.00 mstime100,000calls1,000functions100,000stacks
100
200
100
main::f0: 100.00 ms (100.00%) app.pl:1'
}

@test "a recording without times shows calls alone" {
	need_program chromium
	jq '.timed = false' "$SAVED/calls.json" >untimed.json
	run -0 visit untimed.json 'say(rows("functions")[0])'
	assert_equal "$output" '10|main::fib app.pl:1'
}

@test "faults have their own columns" {
	need_program chromium
	run -0 visit "$SAVED/faults.json" 'say(rows("functions")[0]); clickFrame(1, 0.9); say(find("#pointed").textContent.trim())'
	assert_equal "$output" $'490|0|490|2|main::grow app.pl:3\n(top level): 230 (31.94%)'
}

@test "cache: sites with their source, classes and reasons, remedies, and invalidations" {
	need_program chromium
	run -0 visit "$SAVED/cache.json" 'say(find(".figures").textContent); say(rows("sites")[0]);
		say(find("#remedies").textContent); say(rows("invalidations")[0]); type("area"); say(rows("sites").length, "left")'
	assert_contains "$output" '135misses10hits6.90%hit rate' '100|0|area app.rb:3100.times { |i| shapes[i % 2].area }' \
		'classes: A 50, B 50' 'reasons: class_changed 99, cold 1' 'class_changed: 99The site sees several classes' \
		'10|A#name app.rb:4' $'\n1 left'
}
