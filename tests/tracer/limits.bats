#!/usr/bin/env bats
# Whatever is dropped, cut or escaped is said.
# shellcheck disable=SC2016

load tracer

named_subs() {
	echo "use Sub::Util 'set_subname'; set_subname(\$_, sub { \$_ })->() for $1"
}

@test "names are whole up to 1023 bytes, and cut ones are counted" {
	record_perl calls "$(named_subs 'map { "x" x $_ } 1000 .. 1023')"
	expect_exact
	expect '[.functions[].name | select(test("^x+$")) | length] | sort == [range(1000; 1024)]' true
	record_perl calls "$(named_subs '"x" x 1024, "y" x 3000')"
	expect '[.exact, .lost, counts("x" * 1023 + "...")]' '[false,{"cut_names":2},[1,1]]'
}

@test "control characters and invalid UTF-8 are escaped in every output" {
	record_perl calls "$(named_subs '"a\e[2J\n\"\\b", "caf\x{e9}"')" -o r.txt
	expect '[counts("a\\x1b[2J\\x0a\"\\b"), counts("café")]' '[[1,1],[1,1]]'
	assert_contains "$(<r.txt)" 'main::a\x1b[2J\x0a"\b'
	build_fixture perl
	record flow --force -o r.txt -- ./perl $'\xff\e'
	expect '.events[0].name' '"\\xff\\x1b"'
	assert_contains "$(<r.txt)" '-> \xff\x1b::\xff\x1b'
}

@test "a trace's own reports are those that its recording gives" {
	local format
	record_perl calls "$(named_subs '"</script>", "a;b", "a\nb"')" -o r.txt -o r.folded -o r.html
	assert_contains "$(<r.folded)" 'main::</script> ' 'main::a\x3bb ' 'main::a\x0ab '
	for format in txt folded html; do
		"$PROBESMITH" report r.json -o "again.$format"
		cmp "r.$format" "again.$format"
	done
}

@test "100,000 distinct subs are exact" {
	record_perl calls "$(named_subs 'map { "s$_" } 1 .. 100_000')"
	expect '[.lost | keys[] | select(. != "lost_names")]' '[]'
	expect '([.functions[] | select(.calls == 1 and (.name | test("^s[0-9]+$")))] | length) + (.lost.lost_names // 0)' 100000
	expect '(.lost.lost_names // 0) < 90000' true
}

@test "past the tree's limit, functions keep their counts" {
	record_perl calls 'sub down { down($_[0] - 1) if $_[0] } down(99)' --table-size 16
	expect '[.exact, .lost, counts("down"), f("(other callers)").language]' '[false,{"call_paths":88},[100,100],null]'
}

@test "a full table counts what it turned away" {
	record_perl calls 'eval "sub s$_ {} s$_()" for 1 .. 50' --table-size 16
	expect '[.exact, ([.functions[].calls] | add), .lost.table_full >= 34]' '[false,16,true]'
}

@test "the cache's totals stay whole when its table is full, and with --totals" {
	local program='100.times { |i| eval "i.abs", binding, "f#{i}" }' whole
	record_ruby cache "$program"
	expect '.misses >= 100' true
	whole=$(jq -c '[.hits, .misses]' r.json)
	record_ruby cache "$program" --table-size 16
	expect '[.exact, .lost.table_full > 0]' '[false,true]'
	expect '[.hits, .misses]' "$whole"
	record_ruby cache "$program" --totals
	expect '[.exact, .sites]' '[true,[]]'
	expect '[.hits, .misses]' "$whole"
}

@test "flow counts the events that it had to drop" {
	need_perl
	start_target "$PERL_BIN" -e "${WORKER/1000/30000}"
	start_tracer flow -p "$TARGET" -o r.json
	kill -STOP "$TRACER"
	proceed
	wait_until target_said 'done'
	kill -CONT "$TRACER"
	stop_tracer
	expect '[.exact, .lost.dropped_events + (.events | length)]' '[false,60000]'
}
