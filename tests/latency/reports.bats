#!/usr/bin/env bats
# One recording of latency, in every format.
# shellcheck disable=SC2016 # jq and JavaScript.

load ../cli/reports

KEY='</script><img src=x onerror=alert(1)>"'

setup_file() {
	need_ruby && cd "$BATS_FILE_TMPDIR" || return
	mkdir gems
	echo 'def fetch = sleep(0.4)' >gems/store.rb
	"$PROBESMITH" latency --span serve --by-key path -o one.json -- "$RUBY_BIN" -r"$PWD/gems/store" -e '
		def serve(env) = env[:path] ? fetch : 1
		def hog = (Math.sqrt(2) until $done)
		10.times { serve({}) }; Thread.new { hog }.name = "neighbour"; serve({ path: ARGV[0] + "\e[2J" })' "$KEY" 2>err
}

setup() {
	need_program jq && cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/one.json" r.json
}

@test "a recording reads back as it was written, and its key stays text" {
	"$PROBESMITH" report r.json -o again.json 2>err
	diff <(jq -S . r.json) <(jq -S . again.json)
	run -0 "$PROBESMITH" report r.json
	assert_contains "$output" "Object#serve $KEY\\x1b[2J" 'in Object#fetch (' 'the application was in Object#serve (-e:2)'
	run -0 "$PROBESMITH" report r.json --app
	refute_contains "$output" 'Object#fetch'
}

@test "a damaged call is refused" {
	local damage
	for damage in '.slowest[0].span = 9' '.slowest[0].timeline[0][2] = 1000000' '.spans[0].histogram[0] = 1' '.keep = -1'; do
		jq "$damage" r.json >bad.json
		run -1 "$PROBESMITH" report bad.json
		assert_contains "$output" 'is damaged'
	done
}

@test "stacks hold the time of the slow calls' own threads, and no other's" {
	run -0 --separate-stderr "$PROBESMITH" report r.json --format folded
	assert_contains "$output" 'Object#serve;Object#fetch;Kernel#sleep '
	refute_contains "$output" hog
	assert_equal "$(awk '{ sum += $NF } END { printf "%d", sum }' <<<"$output")" \
		"$(jq '[.slowest[].timeline[] | select(.[5] == 1) | .[1]] | add' r.json)"
}

@test "trace events have the call, and each thread's frames nested within it" {
	"$PROBESMITH" report r.json -o r.trace.json 2>err
	assert_equal "$(jq -c '[.traceEvents[] | select(.pid == 1 and .ph == "X")] | .[0] as $call
		| [$call.name, all(.ts >= $call.ts and .ts + .dur <= $call.ts + $call.dur),
			(map(.name) | contains(["Object#fetch", "Object#hog", "waiting for the GVL"]))]' r.trace.json)" \
		'["Object#serve",true,true]'
}

@test "the page shows the slowest call with its threads and its stacks, and another on a click" {
	need_program chromium node
	run -0 visit r.json 'say(document.images.length, text("#call h2"))' 'say(text("#timeline"), "|", text("#holder"))' \
		'say(rows("functions")[0])' ':click middleOf(document.querySelectorAll("#slowest td button")[3])' 'say(text("#call"))'
	assert_contains "${lines[0]}" "0 Object#serve $KEY"
	assert_contains "${lines[1]}" 'its waits for the GVL' 'main (this call)' 'neighbour held the GVL in Object#hog'
	assert_contains "${lines[2]}" 'Kernel#sleep'
	refute_contains "${lines[3]}" '<img'
}
