#!/usr/bin/env bats
# probesmith stack on Perl, against caller().
# shellcheck disable=SC2016

load stack

# agrees CASE...
agrees() {
	local name
	need_perl
	for name; do
		mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name" || return
		echo "case $name" >&2
		start_target "$PERL_BIN" "$CASES/blocked.pl" "$name"
		wait_until is_reading
		matches_own_backtrace
	done
}

@test "blocked in read" {
	agrees read
	expect '[.format, .kind, .language, .pid, (.threads[] | .tid, .main, .state, .error)]' \
		"[1,\"stack\",\"perl\",$TARGET,$TARGET,true,\"waiting\",null]"
}

@test "in a sort block, a sort sub, a callback and a regex" {
	agrees sort sort_sub callback regex
}

@test "in an eval, a try, a require and a BEGIN" {
	agrees eval try require begin
}

@test "in a signal handler, a tie and a destructor" {
	agrees signal tie destroy
}

@test "in a format, which caller() cannot name" {
	need_perl
	start_target "$PERL_BIN" -e 'sub f { syswrite STDOUT, "ready\n"; <STDIN> } write;' -e 'format STDOUT =' -e '@<<' -e 'f()' -e .
	snapshot
	expect '[.threads[0].frames[].sub]' '["main::f","main::STDOUT","(top level)"]'
}

@test "in an XS sub, however it was called" {
	need_perl
	local call
	for call in 'Time::HiRes::sleep(600)' 'my $code = \&Time::HiRes::sleep; $code->(600)' \
		'package Other { Time::HiRes->import("sleep"); &sleep(600) }' \
		'*Nap::sleep = \&Time::HiRes::sleep; package Nap { use overload "0+" => sub { 600 }, fallback => 1 } bless([], "Nap")->sleep'; do
		rm -f input target.out
		start_target "$PERL_BIN" -e 'use Time::HiRes (); syswrite STDOUT, "ready\n"; sub f {' -e "$call" -e '} f()'
		wait_until all_asleep
		snapshot
		expect '.threads[0].frames | map([.sub, .line])' '[["Time::HiRes::sleep",2],["main::f",2],["(top level)",3]]'
	done
}

@test "10,000 frames deep" {
	agrees deep
	expect '.threads[0].frames | length' 10004
}

@test "subs with odd names, and lines that only the op tree has" {
	agrees goto method lexical deleted branch names
	expect '.threads[0].frames[1:3] | map([.package, .name])' '[["Café","crème"],["Shop","日本"]]'
}

@test "the debugger's DB::sub is hidden" {
	PERL5OPT=-d PERL5DB='{ package DB; sub DB {} sub sub { &$sub } }' agrees method
}

@test "each thread that runs has its own stack and id" {
	need_perl
	start_target "$PERL_BIN" "$CASES/blocked.pl" threads
	wait_until is_reading
	wait_until all_asleep
	# The main thread was the last to write its own.
	awk '/^==/ { n++ } n == 3 { print; next } { others = others $0 "\n" } END { printf "%s", others }' expected >sorted
	mv sorted expected
	matches_own_backtrace
	expect '[.threads[].name]' '[null,"tid 2","tid 3"]'
	expect '[.threads[].tid] | sort' "[$(task_ids)]"
}

@test "a busy process shows only stacks that it can have" {
	need_perl
	start_target "$PERL_BIN" "$CASES/busy.pl"
	sample_busy_target "$CASES/busy.pl"
}

@test "a runaway recursion shows its innermost frames" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub f { $_[0] ? f($_[0] - 1) : (print("ready\n"), scalar <STDIN>) } f(150_000)'
	wait_until is_reading
	run -0 "$PROBESMITH" stack -p "$TARGET" -o r.json -o r.txt
	expect '.threads[0] | [.truncated, (.frames | length)]' '[true,100000]'
	assert_contains "$(tail -n 1 r.txt)" 'only the innermost 100000 frames'
}

@test "a damaged sub gives an error, and no frame" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub f { print 0 + \&f, "\n"; <STDIN> } f()'
	wait_until is_reading
	poke "$(<target.out) + 8"
	refuses 1 'cannot be read|wrong kind of data' stack -p "$TARGET" -o r.json
	expect '.threads[0] | [.frames, (.error | type)]' '[[],"string"]'
	is_untraced
}

@test "data damaged at random never crash or hang the reader" {
	need_perl
	start_target "$PERL_BIN" "$CASES/blocked.pl" eval
	wait_until is_reading
	"$TOP_BUILDDIR/tests/stack/damage" "$TARGET"
}
