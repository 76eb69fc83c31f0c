#!/usr/bin/env bats
# The page of a comparison, and of a recording that is too large to show whole.
# shellcheck disable=SC2016 # jq.

load periods

@test "the differential graph is red where it grew, blue where it shrank, and keeps what has gone" {
	need_program chromium node
	edited calls '.tree.calls[4] = 200 | .functions[5].name = "<img src=x>"'
	run -3 "$PROBESMITH" report r.json --base "$SAVED/calls.json" --fail-over 50 -o d.html
	run -0 browse d.html 'const leads = (colour) => { const [red, , blue] = String(colour).split(",").map(Number); return Math.sign(red - blue); };
		say(find("#verdict").textContent); say(rows("changes")[0]); say(document.images.length, "images");
		say(leads(colourAt(2, 0.8)), leads(colourAt(2, 0.93)));
		clickFrame(2, 0.5); say(find("#pointed").textContent); find("#reset").click();
		find("#side").selectedIndex = 1; find("#side").onchange();
		type("is_utf8"); say(rows("changes")); type("");
		say([...Array(40).keys()].some((step) => [1, 2, 3, 4].some((row) => leads(colourAt(row, (step + 0.5) / 40)) < 0)));'
	assert_equal "$output" 'Failed: something grew by more than 50%
+198|2|200|main::nap +9900.0% fails
0 images
1 0
main::nap: 2 → 200 (+9900.0%)
−2|2|0|utf8::is_utf8 -100.0%
true'
}

embedded() {
	sed -n '/^<script id="recording"/,/^<\/script>/p' r.html | sed '1d; $d' | jq -c "$1"
}

@test "small functions are folded and said to be, and the others keep their figures" {
	edited calls '[range(30000)] as $all | .functions += [.functions[0] as $one | $all[] | $one + {name: "f\(.)"}]
		| .tree |= (.parent += ($all | map(0)) | .function += ($all | map(. + 6)) | .calls += ($all | map(1))
			| .returns += ($all | map(1)) | .self_ns += ($all | map(10)))'
	"$PROBESMITH" report r.json -o r.html
	assert_contains "$(<r.html)" 'note (folded_functions: 30000): functions are too small to see'
	assert_equal "$(embedded '[(.tree.calls | add), (.functions[] | select(.name == "nap" or .name == "(small functions)") | .calls, .self_ns)]')" \
		'[30020,30000,300000,2,48638048]'
}

@test "so are small stacks" {
	with_tree 260000 '(. - 1) / 7 | floor'
	"$PROBESMITH" report r.json -o r.html
	assert_contains "$(head -c 20000 r.html)" 'stacks are too small to see'
	assert_equal "$(embedded '[(.tree.calls | add, length < 250000)]')" '[260000,true]'
}
