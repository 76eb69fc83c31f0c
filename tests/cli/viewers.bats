#!/usr/bin/env bats
# The formats of other viewers: Callgrind's, read by callgrind_annotate, and speedscope's.
# shellcheck disable=SC2016 # jq.

load reports

# annotate FILE [OPTION...]: callgrind_annotate's report without percentages. It must not complain.
annotate() {
	callgrind_annotate --threshold=100 "${@:2}" "$1" >annotated.txt 2>annotated.err
	assert_equal "$(<annotated.err)" ''
	sed -E 's/\( *[0-9.]+%\)//g; s/ +/ /g; s/^ //' annotated.txt
}

# stacks_of FILE NUMBER: that profile of a speedscope file, as folded stacks.
stacks_of() {
	jq -r --argjson number "$2" '.shared.frames as $frames | .profiles[$number] | [.samples, .weights] | transpose
		| map({stack: (.[0] | map($frames[.].name) | join(";")), weight: .[1]}) | group_by(.stack)[]
		| "\(.[0].stack) \(map(.weight) | add)"' "$1" | sort
}

@test "callgrind: a profile has each function's and each line's cost on both clocks" {
	need_program callgrind_annotate && with_profile
	jq '(.functions[].file | select(. != "")) = "blog.rb"' r.json >here.json
	seq -f 'line %g' 60 >blog.rb
	"$PROBESMITH" report here.json -o callgrind.out.1 2>r.err
	assert_contains "$(annotate callgrind.out.1)" 'estimates, from 400 samples' 'Events recorded: cpu_ns wall_ns samples' \
		'1,000,000,000 4,000,000,000 400 PROGRAM TOTALS' '900,000,000 900,000,000 90 ???:String#gsub' \
		$'line 49\n700,000,000 700,000,000 70 => ???:String#gsub (70x)\n100,000,000 100,000,000 10 line 50'
	assert_contains "$(annotate callgrind.out.1 --inclusive=yes)" '800,000,000 800,000,000 80 blog.rb:Blog#slug' \
		'0 3,000,000,000 300 blog.rb:Blog#tick'
}

@test "callgrind: code at no known line is put on none" {
	need_program callgrind_annotate && with_profile
	jq '(.functions[].file | select(. != "")) = "blog.rb" | .tree.line[] = 0' r.json >compiled.json
	seq -f 'line %g' 60 >blog.rb
	"$PROBESMITH" report compiled.json -o r.callgrind 2>r.err
	assert_contains "$(annotate r.callgrind)" '0 0 0 line 45' '100,000,000 100,000,000 10 <counts for unidentified lines in blog.rb>'
}

@test "callgrind: recursion counts nothing twice, nor is an outermost call left out" {
	need_program callgrind_annotate
	with_profile '7|1|11 web|running|Blog#a@1 Blog#a@2 Blog#b@3 Blog#a@4 Blog#b@5 Blog#a@6' '2|1|11 web|running|Blog#b@3'
	"$PROBESMITH" report r.json -o r.callgrind 2>r.err
	assert_equal "$(annotate r.callgrind --inclusive=yes --show=samples --auto=no | grep -E '#[ab]' | LC_ALL=C sort)" "7 /srv/blog.rb:Blog#a
7 /srv/blog.rb:Blog#a'2
7 /srv/blog.rb:Blog#a'3
7 /srv/blog.rb:Blog#b'2
9 /srv/blog.rb:Blog#b"
}

@test "callgrind: every other kind has its figures, and a hostile name stays a name" {
	local kind
	need_program callgrind_annotate && with_hostile_names
	for kind in calls faults cache untimed; do
		"$PROBESMITH" report "$SAVED/$kind.json" -o "$kind.callgrind"
	done
	assert_contains "$(annotate calls.callgrind --tree=caller)" '50,776,379 20 PROGRAM TOTALS' \
		$'48,638,048 2 < app.pl:main::work (2x) []\n48,638,048 2 * app.pl:main::nap' 'main::__ANON__[app.pl:4]'
	assert_contains "$(annotate faults.callgrind)" '490 490 0 app.pl:main::grow'
	assert_contains "$(annotate cache.callgrind)" '100 0 app.rb:area (app.rb:3)'
	assert_contains "$(annotate untimed.callgrind)" $'Events recorded: calls\n'
	jq '.functions[0] += {package: "", name: "(2) x", file: "(1)"}' r.json >numbered.json
	"$PROBESMITH" report numbered.json -o r.callgrind 2>r.err
	assert_contains "$(annotate r.callgrind)" 'inexact (attach_gaps: 2)' '57,608 10 (1):(2) x' \
		'app.pl:main::</script><img src=x onerror=alert(1)>a;b\x0ac'
}

@test "speedscope: the first profile has the folded stacks, and the rest one thread each" {
	local recording
	with_profile
	for recording in "$SAVED"/{calls,faults,cache}.json r.json; do
		"$PROBESMITH" report "$recording" -o r.speedscope.json -o r.folded 2>r.err
		[[ -s r.folded ]]
		assert_equal "$(stacks_of r.speedscope.json 0)" "$(sort r.folded)"
	done
	"$PROBESMITH" report r.json --clock wall -o r.speedscope.json 2>r.err
	assert_equal "$(jq -r '.name, (.profiles[] | "\(.name): \(.endValue) \(.unit)")' r.speedscope.json)" \
		'puma; note: the figures are estimates, from 400 samples at 100 Hz, 100 of them on a CPU
wall: 4000000000 nanoseconds
process 1, thread 11 web: 700000000 nanoseconds
process 2, thread 21 web: 300000000 nanoseconds
process 2, thread 22 timer: 3000000000 nanoseconds'
	assert_equal "$(stacks_of r.speedscope.json 3)" 'Blog#tick;Kernel#sleep 3000000000'
}
