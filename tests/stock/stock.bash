# What the tests of stock interpreters share. Each test has a cache of its own, in CACHE.
# shellcheck disable=SC2016,SC2034 # The variables are for the tests.

load ../stack/stack

use_own_cache() {
	export PROBESMITH_HOME=$BATS_TEST_TMPDIR/home
	CACHE=$PROBESMITH_HOME/layouts
	unset PROBESMITH_LAYOUTS
}

need_libdw() {
	grep -q 'define HAVE_LIBDW' "$TOP_BUILDDIR/config.h" || skip_or_fail 'this probesmith was built without libdw'
}

# Sets PERL_BIN to the system's Perl, or to the executable in PROBESMITH_TEST_STOCK_PERL.
need_stock_perl() {
	PERL_BIN=${PROBESMITH_TEST_STOCK_PERL:-/usr/bin/perl}
	need_libdw
	need_program "$PERL_BIN" cc
	use_own_cache
}

# hide_table EXECUTABLE: COPY and LIBRARY are one of our builds, in which no table can be found.
hide_table() {
	need_libdw
	private_copy "$1"
	perl -0777 -i -pe 's/probesmith layout of/probesmith LAYOUT of/g' "$LIBRARY"
	use_own_cache
}

# A stock Ruby takes minutes to build, so ours stands in, unless PROBESMITH_TEST_STOCK_RUBY names one.
need_stock_ruby() {
	PROBESMITH_TEST_RUBY=${PROBESMITH_TEST_STOCK_RUBY:-${PROBESMITH_TEST_RUBY-}} need_ruby
	hide_table "$RUBY_BIN"
}

BLOCKED_PERL='$| = 1; sub inner { print "ready\n"; <STDIN> } inner()'
BLOCKED_RUBY='def inner = (STDOUT.syswrite "ready\n"; STDIN.sysread 1); inner'

# start_anew COMMAND...: as start_target, which can be called only once.
start_anew() {
	rm -f input target.out expected
	start_target "$@"
}

# shows_inner [PREFIX...]: runs `stack` under that command.
shows_inner() {
	run -0 "$@" "$PROBESMITH" stack -p "$TARGET"
	# shellcheck disable=SC2154 # Set by run.
	assert_contains "$output" 'inner (-e:1)'
}

# is_refused 'PART|PART' [PREFIX...]
is_refused() {
	local parts
	IFS='|' read -ra parts <<<"$1"
	run -1 "${@:2}" "$PROBESMITH" stack -p "$TARGET"
	assert_contains "$output" "${parts[@]}"
}

# The layout is checked against a process that changes meanwhile, so a false alarm is a matter of chance.
is_opened_every_time() {
	seq 1000 | sed "s/.*/$TARGET/" | xargs "$TOP_BUILDDIR/tests/stock/rows" >/dev/null
}

NO_COMPILER=(env PATH=/nonexistent)

# has_own_rows EXECUTABLE IGNORED ARGUMENTS...: the derived rows are those of our build's table.
has_own_rows() {
	start_anew "$1" "${@:3}"
	"$TOP_BUILDDIR/tests/stock/rows" "$TARGET" | grep -Ev "^($2) " >own
	hide_table "$1"
	start_anew "$COPY" "${@:3}"
	"$TOP_BUILDDIR/tests/stock/rows" "$TARGET" | grep -Ev "^($2) " >derived
	compgen -G "$CACHE/*.layout" >/dev/null || fail 'nothing was derived'
	(($(wc -l <own) > 90)) || fail 'there are too few rows'
	diff own derived
}

# edit_layout FILE FILTER: changes it with jq, and gives it the checksum that the manual describes.
edit_layout() {
	local sum
	jq "$2" "$1" >edited
	sum=$(jq -r '"\(.language) \(.build_id)", (.rows[] | "\(.name) \(.value) \(.size // 0) \(.mask // 0) \(.symbol // "")")' edited |
		perl -0777 -ne 'use integer; $h = 0xcbf29ce484222325; $h = ($h ^ $_) * 0x100000001b3 for unpack "C*"; printf "%016x", $h')
	jq --arg sum "$sum" '.checksum = $sum' edited >"$1"
}

# refuses_each_wrong_row FILE NAME...: with any of those rows off by a word, the layout does not fit.
refuses_each_wrong_row() {
	local name
	for name in "${@:2}"; do
		echo "row $name" >&2
		install -m 644 "$1" wrong.layout
		edit_layout wrong.layout "(.rows[] | select(.name == \"$name\").value) += 8"
		is_refused 'does not fit the layout in wrong.layout, since' env PROBESMITH_LAYOUTS=wrong.layout
	done
}

# samples_are_possible FILE: the target runs that program of tests/stack.
samples_are_possible() {
	"$TOP_BUILDDIR/tests/stack/sampler" "$TARGET" 1000 200 >samples.json
	assert_equal "$(jq -nr --rawfile source "$1" -f "$CASES/impossible.jq" samples.json | head)" ''
	(($(wc -l <samples.json) > 3)) || fail 'the stacks hardly differ'
}
