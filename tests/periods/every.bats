#!/usr/bin/env bats
# --every: the periods add up to the whole.
# shellcheck disable=SC2016 # jq and Perl.

load periods

# counts_add_up ARGUMENTS...
counts_add_up() {
	rm -f enough r-*
	start_trace calls --every 0.1 -o 'r-%n.json' "$@"
	wait_until exists r-000006.json
	end_trace
	assert_equal "$(leaf_calls r-*.json)" "$(<made)"
	assert_equal "$(jq -sc '[all(.exact), map(.period) == [range(1; length + 1)], (map(.trace) | unique | length),
		(map(select(any(.functions[]; .name == "leaf"))) | length > 1), all(.[].tree.self_ns[]; . < 1e12)]' r-*.json)" \
		'[true,true,1,true,true]'
}

@test "the meter's periods hold every call once, with workers that come and go" {
	need_perl && need_ruby
	counts_add_up -- "$PERL_BIN" "$WORKERS.pl"
	counts_add_up -- "$RUBY_BIN" --disable-gems "$WORKERS.rb"
}

@test "so do those of kernel probes" {
	need_bpf_build && need_tracing && need_perl
	counts_add_up --via probes -- "$PERL_BIN" "$WORKERS.pl"
}

@test "a call that lasts for many periods is counted in one, and timed in each" {
	need_perl
	start_trace calls --every 0.1 -o 'r-%n.json' -- "$PERL_BIN" -e '
		sub once { open my $file, ">", "begun" } sub nap { select undef, undef, undef, 0.02 until -e "enough" } once(); nap()'
	wait_until exists begun
	local last
	last=$(printf 'r-%06d.json' $(($(find . -name 'r-*' | wc -l) + 5)))
	wait_until exists "$last"
	end_trace
	assert_equal "$(jq -c '[.functions[] | [.name, .calls, .self_ns > 0]]' "$last")" '[["nap",0,true]]'
	"$PROBESMITH" report r-*.json -o all.json
	assert_equal "$(jq -c '[(.functions[] | select(.name == "nap").calls), (.tree.self_ns | add) <= .duration_ns * 1.01]' all.json)" '[1,true]'
}

@test "the cache's periods hold every lookup once" {
	need_ruby
	start_trace cache --every 0.1 -o 'r-%n.json.gz' -- "$RUBY_BIN" --disable-gems "$WORKERS.rb"
	wait_until exists r-000004.json.gz
	end_trace
	assert_equal "$("$PROBESMITH" report r-*.gz --format json | jq '[.sites[] | select(.method == "leaf") | .hits + .misses] | add')" "$(<made)"
}

@test "latency's periods hold every span once, in JSON and in a histogram" {
	need_perl && need_program promtool
	start_trace latency --span main::work --keep 2 --every 0.1 -o 'r-%n.json' -o r.prom -- "$PERL_BIN" "$WORKERS.pl"
	wait_until exists r-000006.json
	end_trace
	local spans=$(($(<made) / 1000))
	"$PROBESMITH" report r-*.json -o all.json
	assert_equal "$(jq -c '[.spans[0].calls, (.slowest | length, .[0].wall_ns)]' all.json)" \
		"$(jq -sc "[$spans, 2, ([.[].slowest[].wall_ns] | max)]" r-*.json)"
	promtool check metrics <r.prom
	assert_equal "$(awk '/le="(0.01|\+Inf)"/ { print $NF }' r.prom | xargs)" "0 $spans"
	jq '.spans[0] |= (.histogram[][0] *= 3 | .max_ns *= 3 | .histogram[][1] *= 100)' all.json >slow.json
	jq '.spans[0].histogram[][1] *= 100' all.json >base.json
	run -3 "$PROBESMITH" report slow.json --base base.json --fail-over 100
	assert_contains "$output" 'span: main::work p50 ms'
	run -0 "$PROBESMITH" report base.json --base slow.json --fail-over 0
}

@test "churn's periods hold every event once" {
	need_perl
	start_trace churn --every 0.1 -o 'r-%n.json' -o r.prom -- "$PERL_BIN" -e '
		until (-e "enough") { eval "1" for 1 .. 10; $made += 10; select undef, undef, undef, 0.01 } print $made'
	wait_until exists r-000006.json
	end_trace
	assert_equal "$(jq -s '[.[].sites[] | select(.kind == "eval").count] | add' r-*.json)" "$(<made)"
	assert_equal "$(awk '/^probesmith_churn_events_total.*kind="eval"/ { print $NF }' r.prom)" "$(<made)"
}

@test "a profile's period has its own samples, and quotes its source" {
	need_perl
	echo 'sub one { select undef, undef, undef, 0.01 until -e "turn" }
		sub two { open my $file, ">", "turned"; select undef, undef, undef, 0.01 until -e "enough" } one(); two()' >turns.pl
	start_trace profile --every 0.2 -o 'r-%n.json' -- "$PERL_BIN" turns.pl
	wait_until grep -qs '"name": "one"' -r . --include='r-*'
	touch turn && wait_until exists turned
	local last
	last=$(printf 'r-%06d.json' $(($(find . -name 'r-*' | wc -l) + 3)))
	wait_until exists "$last"
	end_trace
	assert_equal "$(jq -c '[.functions[].name | select(. == "one" or . == "two")]' "$last")" '["two"]'
	assert_contains "$(jq -r '.listing[].code' "$last")" 'sub two'
}

@test "-d that is a multiple of the period leaves no sliver, and a label is on each" {
	need_perl
	in_background "$PERL_BIN" "$WORKERS.pl" >/dev/null
	local target=$!
	wait_until grep -q libperl "/proc/$target/maps"
	"$PROBESMITH" profile -p "$target" --every 0.5 -d 1 --label host=a --label 'note=x "y"' -o 'r-%n.json'
	[[ -e r-000001.json && ! -e r-000003.json ]]
	assert_equal "$(jq -c .labels r-*.json | sort -u)" '{"host":"a","note":"x \"y\""}'
}

@test "what cannot work is refused before anything starts" {
	local command=(-- touch ran)
	refuses 2 'each period would overwrite r.json|%n' calls --every 1 -o r.json "${command[@]}"
	refuses 2 'is not %n, %t or %%' calls --every 1 -o 'r-%d.json' "${command[@]}"
	refuses 2 'tells only seconds apart' calls --every 0.5 -o 'r-%t.json' "${command[@]}"
	refuses 2 '--every takes seconds' calls --every 1m -o 'r-%n.json' "${command[@]}"
	refuses 2 'has % in a directory' calls --every 1 -o '%t/r.json' "${command[@]}"
	refuses 2 '--keep-files needs --every' calls --keep-files 2 -o r.json "${command[@]}"
	refuses 2 '--after needs -o FILE' calls --after true "${command[@]}"
	refuses 2 'flow has no option --every' flow --every 1 "${command[@]}"
	refuses 2 'it takes KEY=VALUE' calls --label web1 "${command[@]}"
	refuses 2 'a key has letters' calls --label a-b=1 "${command[@]}"
	refuses 2 'has a value already' calls --label a=1 --label a=2 "${command[@]}"
	refuses 1 'names no program' calls --after 'true;true' -o r.json "${command[@]}"
	[[ ! -e ran ]]
}
