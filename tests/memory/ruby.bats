#!/usr/bin/env bats
# `memory` on Ruby, with YJIT on.

load ../meter/meter

setup() {
	need_ruby
	need_program jq
	cd "$BATS_TEST_TMPDIR" || return
	programs=$BATS_TEST_DIRNAME/ruby
	ruby=("$RUBY_BIN" --disable-gems --yjit --yjit-call-threshold=2)
}

turn_jit_off() {
	ruby=("$RUBY_BIN" --disable-gems)
}

teardown() {
	kill "${target-}" "${tracer-}" 2>/dev/null || true
}

# launch PROGRAM ARGUMENT [OPTION...]
launch() {
	"$PROBESMITH" memory -o r.json "${@:3}" -- "${ruby[@]}" "$programs/$1" "$2"
}

start() {
	STAGE=${STAGE:-quiet} "${ruby[@]}" "$programs/$1" "$2" >out 3>&- &
	target=$!
	wait_until grep -qs ready out
	env --default-signal=INT "$PROBESMITH" memory -p "$target" -o r.json "${@:3}" 3>&- &
	tracer=$!
	wait_until grep -q 'done' out
}

# attach PROGRAM ARGUMENT [OPTION...]
attach() {
	start "$@"
	kill -INT "$tracer"
	wait "$tracer"
	kill "$target"
	rm out
}

line_of() {
	grep -n "# $2\$" "$programs/$1" | cut -d: -f1
}

# figure NAME CLASS MEMBER: the sum over the sites at that line of cases.rb.
figure() {
	jq --argjson line "$(line_of cases.rb "$1")" --arg class "$2" --arg member "$3" \
		'[.sites[] | select((.file | endswith("cases.rb")) and .line == $line and .class == $class)[$member]] | add // 0' r.json
}

# assert_near ACTUAL EXPECTED PERCENT
assert_near() {
	((${1:?} * 100 >= $2 * (100 - $3) && $1 * 100 <= $2 * (100 + $3))) || fail "expected $2 within $3%, got $1"
}

first_site() {
	jq -r '.sites[0] | "\(.file | sub(".*/"; "")):\(.line) \(.class)"' r.json
}

# assert_leak LEAK LINE-NAME CLASS HOLDER
assert_leak() {
	attach leaks.rb "$1" --holders
	assert_equal "$(first_site)" "leaks.rb:$(line_of leaks.rb "$2") $3"
	assert_equal "$(jq -r '.holders[0].path' r.json)" "$4"
	assert_equal "$(jq -c '[.sites[0].stands_out, .lost]' r.json)" '[true,{}]'
	refute_contains "$(jq 'del(.listing)' r.json)" secret
}

@test "a constant or a global that grows comes first, with its holder" {
	assert_leak constant constant Connection Registry::OPEN
	assert_leak global global Connection "\$open"
}

@test "so do a memoising hash and a class variable, and no key is recorded" {
	assert_leak memo memo String '@memo in Registry'
	assert_leak class-variable class-variable Connection '@@all in Registry'
}

@test "so do a list of closures, one inside an element, and a closure's own variable" {
	assert_leak subscribers subscribers String '@subscribers in BUS'
	assert_leak element subscribers String '@subscribers in Bus, held by SESSIONS'
	assert_leak closure closure Connection 'seen in Object#make_recorder, held by RECORDER'
}

@test "so do the locals of a fiber and of a thread" {
	assert_leak fiber-local fiber-local Connection 'Thread.current[:open]'
	assert_leak thread-local thread-local Connection 'Thread.current.thread_variable_get(:open)'
}

@test "a string or an array that was there before is charged with what it gained" {
	assert_leak string string String "\$log"
	assert_equal "$(jq -c '[.sites[0].growth, .sites[0].live_bytes]' r.json)" '[true,3000000]'
	assert_leak numbers numbers Array "\$numbers"
	assert_equal "$(jq .holders[0].bytes r.json)" 2400000
}

@test "the collections survived are enough to find a leak, in a command too" {
	for way in attach launch; do
		$way leaks.rb memo
		assert_equal "$(first_site)" "leaks.rb:$(line_of leaks.rb memo) String"
		$way leaks.rb string
		assert_equal "$(first_site)" "leaks.rb:$(line_of leaks.rb string) String"
		assert_equal "$(jq -c .holders r.json)" '[]'
	done
}

@test "a program with no leak shows none" {
	for option in --top=20 --holders; do
		attach leaks.rb none $option
		assert_equal "$(jq '[.sites[] | select(.stands_out)] | length' r.json)" 0
		assert_near "$(jq '[.sites[].allocated] | max' r.json)" 600000 10
	done
}

@test "sharing an old buffer is no growth" {
	attach cases.rb shared --holders
	assert_equal "$(jq '[.sites[].live_bytes] | add < 50000' r.json)" true
}

@test "a few objects are counted exactly, with the bytes that they own" {
	attach cases.rb few
	assert_equal "$(figure kept Kept allocated) $(figure kept Kept live)" '300 300'
	assert_equal "$(figure dropped Dropped allocated) $(figure dropped Dropped allocated_error)" '900 0'
	(($(figure dropped Dropped live) < 5)) || fail 'garbage was called live'
	assert_near "$(figure owners String live_bytes)" 104100 1
	assert_near "$(figure large String live_bytes)" 5000000 1
	assert_near "$(figure large String allocated_bytes)" 5000000 1
}

@test "many are estimated, with their error" {
	attach cases.rb many
	assert_near "$(figure kept Kept live)" 400000 10
	assert_near "$(figure dropped Dropped allocated)" 1200000 10
	(($(figure kept Kept live_error) > 0)) || fail 'an estimate has no error'
}

@test "when the table of samples is full, those that stay stand for the rest" {
	attach cases.rb crowd --table-size 1024
	assert_near "$(figure crowd Kept live)" 2500000 10
	(($(figure crowd Kept live_error) > $(figure crowd Kept allocated_error))) || fail 'no sample was dropped'
}

@test "large buffers are too rare for samples, and are counted all the same" {
	attach cases.rb large
	assert_near "$(figure rare String live_bytes)" 20000000 1
}

@test "every kind of object has its class, and none of its methods is called" {
	attach cases.rb kinds --holders
	for class in Object String Array Hash Kept Integer Float Rational Complex Range Regexp MatchData Proc Class \
		Module Time Symbol Fiber Touchy '(internal env)'; do
		jq -e --arg class "$class" 'any(.sites[]; .class == $class and .live > 0)' r.json >/dev/null || fail "no $class"
	done
}

@test "uncollected garbage is young and no GC is forced, until --gc or --holders settles it" {
	attach cases.rb uncollected
	assert_equal "$(figure dropped Dropped young) $(figure kept Kept young) $(figure kept Kept live)" '900 300 0'
	attach cases.rb uncollected --holders
	assert_equal "$(figure kept Kept live) $(figure dropped Dropped live)" '300 0'
	attach cases.rb uncollected --gc
	assert_equal "$(figure kept Kept live) $(figure kept Kept young)" '300 0'
	(($(figure dropped Dropped live) < 5)) || fail 'garbage was called live'
}

@test "collections are counted and timed" {
	attach cases.rb collections --holders
	assert_equal "$(jq -c '[.collections, .gc_ns > 0]' r.json)" '[7,true]'
}

@test "samples follow their objects through compaction" {
	attach cases.rb compaction --holders
	assert_equal "$(figure kept Kept allocated)" 600
	assert_near "$(figure kept Kept live)" 300 1
	assert_equal "$(jq -c .lost r.json)" '{}'
}

@test "code that takes the address of freed code has its own line" {
	attach cases.rb evals
	assert_equal "$(jq -c '[.sites[] | select(.class == "Kept") | .line] | sort == [range(1; 51)]' r.json)" true
}

@test "a collection at every allocation does no harm" {
	attach cases.rb stress --holders
	assert_equal "$(jq -c '[.holders[0].path, .holders[0].bytes > 100000, .lost]' r.json)" '["KEPT",true,{}]'
}

@test "a fork counts what it makes itself, and not what it inherits" {
	attach cases.rb forks
	assert_equal "$(figure kept Kept allocated) $(figure kept Kept live)" '500 500'
}

@test "all Ractors are counted" {
	# With Ractors, the YJIT of a stock Ruby 3.1 crashes.
	[[ $("$RUBY_BIN" -v) != 'ruby 3.1.'* ]] || turn_jit_off
	attach cases.rb ractors --holders
	assert_near "$(figure kept Kept live)" 390000 10
	assert_near "$(figure dropped Dropped allocated)" 1170000 10
	assert_equal "$(jq -r '.holders[0].path' r.json)" KEPT
}

@test "a holder has the objects and bytes that ObjectSpace.dump_all finds under it" {
	attach cases.rb dump --holders
	dumped=$(jq -sc --slurpfile root address '($root[0].references | map({(.): true}) | add) as $held |
		map(select($held[.address // ""])) | [length, (map(.memsize) | add)]' heap.json)
	assert_equal "$(jq -c '.holders[] | select(.path == "KEPT") | [.objects, .bytes]' r.json)" "$dumped"
}

@test "nothing is left in the target when the tracer is killed" {
	STAGE=busy start leaks.rb constant
	kill -KILL "$tracer"
	wait_until is_unmetered "$target"
	kill -0 "$target"
}

@test "object-sample tells of births, survivals and deaths, with no meter" {
	need_tracing
	need_program bpftrace
	library=$(ldd "$RUBY_BIN" | awk '/libruby/ { print $3 }')
	STAGE=quiet "${ruby[@]}" "$programs/cases.rb" many >out 3>&- &
	target=$!
	wait_until grep -qs ready out
	bpftrace -q -B none -f json -p "$target" -e "interval:ms:50 { printf(\"tick\"); }
		usdt:${library:-$RUBY_BIN}:ruby:object__sample { @[str(arg0), arg3] = sum(arg4) }" >sums 3>&- &
	tracer=$!
	wait_until grep -qs tick sums
	touch go
	wait_until grep -q 'done' out
	kill "$target"
	wait "$tracer"
	sum() { jq -s --arg key "$1" 'map(select(.type == "map").data["@"][$key] // 0) | add' sums; }
	assert_near "$(sum Kept,0)" 400000 10
	assert_equal "$(sum Kept,1) $(sum Kept,2)" "$(sum Kept,0) 0"
	assert_near "$(sum Dropped,2)" 1200000 10
}
