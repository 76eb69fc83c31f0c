#!/usr/bin/env bats
# report with many recordings.
# shellcheck disable=SC2016 # jq.

load periods

peak_kb() {
	/usr/bin/time -o peak -f %M "$PLAIN_PROBESMITH" report "$@" --top 1 >/dev/null
	cat peak
}

@test "recordings add up, gzipped or not, in any order of members" {
	local kind
	for kind in calls faults cache; do
		jq 'to_entries | reverse | from_entries | if .tree then .tree |= (to_entries | reverse | from_entries) else . end' \
			"$SAVED/$kind.json" | gzip >b.json.gz
		"$PROBESMITH" report b.json.gz -o c.json.gz
		zcat c.json.gz | cmp - "$SAVED/$kind.json"
		"$PROBESMITH" report "$SAVED/$kind.json" b.json.gz - -o sum.json <c.json.gz
		assert_equal "$("$PROBESMITH" report sum.json --format folded | sort)" \
			"$(awk '{ $NF = sprintf("%.0f", 3 * $NF); print }' "$SAVED/$kind.folded" | sort)"
	done
	assert_contains "$("$PROBESMITH" report sum.json sum.json)" 'the sum of 6 recordings'
}

@test "--label chooses, and the sum keeps the labels and losses of its parts" {
	edited calls '.labels = {host: "a", release: "7"}' && mv r.json a.json
	edited calls '.labels = {host: "b", release: "7"} | .exact = false | .lost = {table_full: 2}' && mv r.json b.json
	summary() { "$PROBESMITH" report a.json b.json "$SAVED/calls.json" --format json "$@" | jq -c '[.merged, .labels, .lost, (.tree.calls | add)]'; }
	assert_equal "$(summary --label release=7)" '[2,{"release":"7"},{"table_full":2},40]'
	assert_equal "$(summary --label release=7 --label host=a)" '[1,{"host":"a","release":"7"},{},20]'
	assert_equal "$(summary)" '[3,null,{"table_full":2},60]'
	refuses 1 'no recording has the label host=c' report a.json b.json --label host=c
	refuses 1 'no recording has the label host=b' report a.json --label host=b
}

@test "what cannot be merged is refused by name, and nothing is written" {
	refuses 1 'cache.json is a recording of cache|calls.json of calls' report "$SAVED/calls.json" "$SAVED/cache.json" -o sum.json
	edited cache '.cache = "global"'
	refuses 1 'r.json is a recording of cache --global' report "$SAVED/cache.json" r.json -o sum.json
	gzip -c "$SAVED/calls.json" >whole.gz && head -c -4 whole.gz >cut.json.gz
	refuses 1 'cut.json.gz is empty or truncated' report "$SAVED/calls.json" cut.json.gz -o sum.json
	{ head -c -8 whole.gz && printf 12345678; } >bad.json.gz
	refuses 1 'bad.json.gz is damaged: gzip' report bad.json.gz -o sum.json
	refuses 1 'would overwrite' report "$SAVED/cache.json" r.json -o r.json
	[[ ! -e sum.json ]]
}

# memory_period FILE TRACE PERIOD LIVE
memory_period() {
	jq --arg trace "$2" --argjson period "$3" --argjson live "$4" '. + {kind: "memory", texts: [], $trace, $period}
		| (.tree.parent | map(0)) as $zeroes | .tree += ([{key: ("line", "samples", "live_bytes", "live", "allocated_bytes",
			"allocated", "young", "allocated_variance", "live_variance", "retained", "retained_bytes", "collections", "gc_ns"),
			value: $zeroes}] | from_entries) | .tree.live[0] = $live | .tree.allocated[0] = 1000' "$SAVED/calls.json" >"$1"
}

@test "what is alive adds up over traces, and not over the periods of one" {
	memory_period a1.json a 1 5 && memory_period a2.json a 2 70 && memory_period b1.json b 1 300
	sums() { "$PROBESMITH" report "$@" --format json | jq -c '[(.tree.allocated, .tree.live | add), .notes]'; }
	assert_equal "$(sums a1.json a2.json b1.json)" '[3000,370,null]'
	assert_equal "$(sums b1.json <(cat a2.json) a1.json)" '[3000,370,null]'
	assert_equal "$(sums a1.json a1.json)" '[2000,5,{"repeated_periods":1}]'
}

@test "a thousand recordings of different processes take the memory of one result" {
	need_program /usr/bin/time && with_profile
	jq -c 'range(1000) as $host | .texts |= map(sub("^(?<id>[0-9]+)"; "\($host)0\(.id)"))' r.json | split -l 1 -a 3 - host-
	"$PROBESMITH" report host-* -o sum.json
	assert_equal "$(jq -c '[.samples, (.texts | length < 600), .notes.folded_threads > 0]' sum.json)" '[400000,true,true]'
	(($(peak_kb host-*) < $(peak_kb r.json) + 3000))
}

@test "reading takes at most five times the file's size" {
	need_program /usr/bin/time && with_tree 300000 '(. - 1) / 7 | floor'
	"$PROBESMITH" report r.json -o tree.json
	(($(peak_kb tree.json) - $(peak_kb "$SAVED/calls.json") < 5 * $(stat -c %s tree.json) / 1024))
}
