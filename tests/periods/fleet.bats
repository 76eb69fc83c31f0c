#!/usr/bin/env bats
# -o FILE.prom, read by Prometheus's own programs.

load periods

check_metrics() {
	run -0 promtool check metrics <"$1"
	assert_equal "$output" ''
}

# listening LOG: the address that a server has taken on loopback.
listening() {
	wait_until grep -q 'msg="Listening on"' "$1"
	sed -n 's/.*msg="Listening on" address=\([0-9.:]*\).*/\1/p' "$1" | head -n 1
}

@test "each kind passes promtool, with any label" {
	need_program promtool
	local kind
	for kind in calls faults cache; do
		edited "$kind" '.labels = {kind: "a\"b\\c", host: "é"} | .exact = false | .lost = {"x\"y": 2}'
		"$PROBESMITH" report r.json -o "$kind.prom"
		check_metrics "$kind.prom"
	done
	assert_contains "$(sed 's/target="[^"]*",//' cache.prom)" \
		'probesmith_method_cache_misses_total{command="cache",host="é",exported_kind="a\"b\\c"} 135' \
		'reason="class_changed"} 99' 'cause="x\"y"} 2' '} 0.0689655172413793' 'probesmith_invalidations_total{'
	with_profile '25|1|11 web|running|Blog#index@47 GC#start@0'
	jq '(.functions[] | select(.name == "start")) += {name: "(garbage collection)", package: ""}' r.json >gc.json
	"$PROBESMITH" report gc.json -o profile.prom
	check_metrics profile.prom
	assert_equal "$(awk '/^probesmith_(gc|cpu)_seconds/ { print $NF }' profile.prom | xargs)" '1.25 0.25'
}

@test "labels are bounded: no process id, and 64 values of a name" {
	edited cache '.target = "process 4242" | .sites[0].reasons = ([range(100) | {key: "r\(.)", value: 1}] | from_entries)'
	"$PROBESMITH" report r.json -o r.prom
	refute_contains "$(<r.prom)" 4242
	assert_equal "$(awk '/^probesmith_method_cache_miss_reasons/ { rows++; sum += $NF } END { print rows, sum }' r.prom)" '65 135'
}

# has_scraped ADDRESS QUERY VALUE
has_scraped() {
	[[ $(curl -sS --noproxy '*' "http://$1/api/v1/query" --data-urlencode "query=$2" | jq -r '.data.result[0].value[1]' 2>&1) == "$3" ]]
}

@test "Prometheus gets the sum of all periods through node_exporter" {
	need_program prometheus prometheus-node-exporter curl && need_ruby
	mkdir textfile
	in_background prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfile 2>exporter.log
	jq -n --arg at "$(listening exporter.log)" \
		'{scrape_configs: [{job_name: "node", scrape_interval: "500ms", static_configs: [{targets: [$at]}]}]}' >prometheus.yml
	in_background prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0 2>server.log
	start_trace cache --every 0.1 --label service=shop -o textfile/cache.prom -o 'r-%n.json' -- "$RUBY_BIN" --disable-gems "$WORKERS.rb"
	wait_until exists r-000004.json
	end_trace
	"$PROBESMITH" report "$SAVED/calls.json" -o textfile/calls.prom
	local server
	server=$(listening server.log)
	wait_until has_scraped "$server" 'probesmith_method_cache_hits_total{service="shop"}' "$(jq -s 'map(.hits) | add' r-*.json)"
	wait_until has_scraped "$server" probesmith_calls_total 20
	has_scraped "$server" node_textfile_scrape_error 0
}
