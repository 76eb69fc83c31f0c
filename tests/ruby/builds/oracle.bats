#!/usr/bin/env bats
# The events against the counters that a stock Ruby keeps with USE_DEBUG_COUNTER.

load ../../helpers/common
load ../support/ruby

RUBY_RELEASE=3.3.14

# All the counters of the inline caches are in vm.c.
setup_file() {
	"$PROBESMITH" build --keep "ruby@$RUBY_RELEASE"
	copy_tree "ruby@$RUBY_RELEASE-stock" "ruby@$RUBY_RELEASE" --stock
	rm "$TREE"/{vm,debug_counter}.o
	remake "libruby.so.$RUBY_RELEASE" -DUSE_DEBUG_COUNTER=1
}

# compare ARGUMENTS-OF-count.rb: set HITS and MISSES from the events, and MORE_HITS and MORE_MISSES
# to what the counters have beyond them.
compare() {
	local script=$TOP_SRCDIR/tests/ruby/support/count.rb stock events counters hits misses
	stock=$("$PROBESMITH" prefix "ruby@$RUBY_RELEASE-stock")/bin/ruby
	events=$("$PROBESMITH" exec "ruby@$RUBY_RELEASE" --disable-gems "$script" "$@")
	counters=$(LD_LIBRARY_PATH=$TREE "$stock" --disable-gems "$script" "$@" 2>&1)
	read -r HITS MISSES <<<"$events"
	read -r hits misses < <(tr -d , <<<"$counters" | awk 'seen[$2]++ { next }
			$2 == "mc_inline_hit" { hits = $3 }
			$2 ~ /^mc_inline_miss(_klass|_invalidated)?$/ { misses += $3 }
			END { print hits, misses }')
	[[ -n $MISSES && -n $misses ]] || fail 'a count is missing:' "$events" "$counters"
	MORE_HITS=$((hits - HITS)) MORE_MISSES=$((misses - MISSES))
	echo "# events: $HITS hits, $MISSES misses; counters: $hits hits, $misses misses" >&3
}

# hundred CALL: compare 100 calls.
hundred() {
	compare "class A; def f; end; def ==(*); end; end; a = A.new; i = 0; (x = $1; i += 1) while i < 100"
}

@test "sends agree exactly" {
	hundred a.f
	assert_equal "$HITS $MORE_HITS $MORE_MISSES" '99 0 0'
}

@test "the counters count twice an instruction that checks the cache and then sends" {
	hundred 'a == 1'
	assert_equal "$HITS $MORE_HITS $MORE_MISSES" '99 100 0'
}

@test "the counters count the compiler's own calls" {
	hundred '-> {}'
	assert_equal "$HITS $MORE_HITS $MORE_MISSES" '0 99 1'
}

@test "RDoc: the same misses, and a few more hits" {
	compare rdoc
	((HITS > 100000 && MISSES > 1000 && MORE_MISSES == 0))
	((MORE_HITS >= 0 && MORE_HITS < HITS / 100))
}

@test "RDoc without the instructions that check agrees exactly" {
	compare plain rdoc
	((HITS > 100000))
	assert_equal "$MORE_HITS $MORE_MISSES" '0 0'
}
