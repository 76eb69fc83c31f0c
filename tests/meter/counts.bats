#!/usr/bin/env bats
# The meter's times, its threads, and its limits.
# shellcheck disable=SC2016,SC2034

load meter

NAPS='sub nap { select undef, undef, undef, 0.05 } sub odd { $_[0] ? even($_[0] - 1) : nap() } sub even { odd($_[0] - 1) }
	sub top { odd(200) } select undef, undef, undef, 0.05; top(); select undef, undef, undef, 0.05'

@test "time is in nanoseconds on either clock, counts once under recursion, and stops outside calls" {
	local unset
	for unset in OTHER PROBESMITH_NO_TSC; do
		export "$unset=1"
		record_perl calls "$NAPS"
		expect_metered
		expect 'f("nap").self_ns >= 5e7 and f("top").total_ns <= .duration_ns - 1e8' true
		expect 'f("odd").total_ns > 0 and f("odd").total_ns == f("odd").self_ns + f("even").self_ns + f("nap").self_ns' true
	done
}

@test "--no-time counts the same either way, and each report says that it has no times" {
	need_root
	for VIA in meter probes; do
		record_perl calls "$NAPS" --no-time -o r.txt -o r.folded
		expect '[.exact, .timed, counts("odd"), ([.functions[].total_ns] | add)]' '[true,false,[101,101],0]'
		assert_contains "$(<r.txt)" '101            -            -  main::odd'
		assert_equal "$(head -n 2 r.folded)" $'main::top 1\nmain::top;main::odd 1'
		"$PROBESMITH" report r.json | diff r.txt -
	done
	mv r.json untimed.json
	record_perl calls "$NAPS; nap()"
	run -0 "$PROBESMITH" report r.json --base untimed.json
	assert_contains "$output" '1 of 1 changed rows' main::nap
}

@test "Ruby: a suspended fiber has no time until it resumes, and a waiting thread has" {
	record_ruby calls 'def stuck; Fiber.yield; end; def paused; Fiber.yield; end; def waits; sleep; end
		Fiber.new { stuck }.resume; fiber = Fiber.new { paused }; fiber.resume
		thread = Thread.new { waits }; Thread.pass until thread.stop?; sleep 0.2; fiber.resume; exit!(0)'
	expect_metered
	expect '[counts("stuck"), counts("paused"), counts("waits")]' '[[1,0],[1,1],[1,0]]'
	expect '[f("stuck").total_ns >= 0, f("stuck").total_ns < f("paused").total_ns - 1e8, f("paused", "waits").total_ns >= 2e8]' '[true,true,true,true]'
}

@test "Ruby: a fiber does not inherit the stack of an abandoned one" {
	record_ruby calls 'def stuck; Fiber.yield; end; 3000.times { |i| Fiber.new { stuck }.resume; GC.start if i % 200 == 0 }'
	expect_metered
	expect '[counts("stuck"), (stacks | .stuck)]' '[[3000,0],3000]'
}

@test "Ruby: a continuation's unseen returns are said" {
	record_ruby calls '$VERBOSE = nil; require "continuation"; def leaf; end; def jump(to); to.call; end
		def top; callcc { |here| jump(here) }; leaf; end; top'
	expect '[(.lost | keys), counts("jump"), (stacks | ."top;leaf")]' '[["missed_returns"],[1,0],1]'
}

@test "threads and Ractors that run side by side lose nothing" {
	record_perl calls 'use threads; sub leaf {} sub run { leaf() for 1 .. 300_000 } $_->join for map { threads->create(\&run) } 1 .. 6'
	expect_metered
	expect '[counts("leaf"), (stacks | ."run;leaf")]' '[[1800000,1800000],1800000]'
	local program='$VERBOSE = nil; def leaf; end; def run; i = 0; leaf while (i += 1) <= 300_000; end
		defined?(Ractor) ? Array.new(6) { Ractor.new { run } }.each(&:take) : Array.new(6) { Thread.new { run } }.each(&:join)'
	record_ruby calls "$program"
	expect_metered
	expect '[counts("leaf"), (stacks | ."run;leaf")]' '[[1800000,1800000],1800000]'
	record_ruby cache "$program"
	expect_metered
	expect 'site("leaf") | .hits + .misses' 1800000
}

@test "threads and Ractors that come one after another take no more room" {
	record_perl calls 'use threads; sub leaf {} sub run { leaf() } threads->create(\&run)->join for 1 .. 200' --table-size 300
	expect_metered
	expect 'counts("leaf")' '[200,200]'
	record_ruby calls '$VERBOSE = nil; def leaf; end; def run; leaf; end
		1500.times { defined?(Ractor) ? Ractor.new { run }.take : Thread.new { run }.join }' --table-size 500
	expect_metered
	expect 'counts("leaf")' '[1500,1500]'
}

@test "closures and singleton methods without end take no more room" {
	record_perl calls 'use Sub::Util "set_subname"; for my $n (1 .. 100_000) { sub { $n }->(); set_subname("f", sub { $n })->() }' --table-size 300
	expect_metered
	record_ruby calls '50_000.times { object = Object.new; def object.work; end; object.work }' --table-size 300
	expect_metered
	expect 'counts("work")' '[50000,50000]'
}

@test "100,000 distinct subs, and 100,000 frames deep" {
	record_perl calls 'use Sub::Util "set_subname"; set_subname("s$_", sub { $_ })->() for 1 .. 100_000'
	expect_metered
	expect '[.functions[] | select(.calls == 1 and (.name | test("^s[0-9]+$")))] | length' 100000
	record_perl calls 'sub down { down($_[0] - 1) if $_[0] } down(99_999) for 1, 2'
	expect_metered
	expect '[counts("down"), ([.tree.calls[] | select(. > 0)] | length)]' '[[200000,200000],100000]'
}

@test "past the cap, counts fold into rows that say so, and the totals stay whole" {
	record_perl calls 'sub down { down($_[0] - 1) if $_[0] } down(99)' --table-size 16
	expect '[.lost, counts("down"), f("(other callers)").language]' '[{"call_paths":88},[100,100],null]'
	record_perl calls 'eval "sub s$_ {} s$_()" for 1 .. 50' --table-size 16 -o r.txt
	expect '[([.functions[].calls] | add), counts("(other)"), .lost.table_full]' '[50,[34,34],68]'
	assert_contains "$(<r.txt)" 'inexact (table_full' ' (other)'

	local program='100.times { |i| eval "i.abs", binding, "f#{i}" }' whole
	record_ruby cache "$program"
	expect '.misses >= 100' true
	whole=$(jq -c '[.hits, .misses]' r.json)
	record_ruby cache "$program" --table-size 16
	expect '[.exact, site("(other)").misses > 0]' '[false,true]'
	expect '[.hits, .misses]' "$whole"
	record_ruby cache "$program" --totals
	expect '[.exact, .sites]' '[true,[]]'
	expect '[.hits, .misses]' "$whole"
}

@test "long names run out of room, and very long ones are cut" {
	local named='use Sub::Util "set_subname"; set_subname($_, sub { $_ })->() for'
	record_perl calls "$named"' map { "x" x 1000 . $_ } 1 .. 3000' --table-size 16384
	expect '[(.lost | keys), ([.functions[] | select(.name | test("^(x|.other)")) | .calls] | add)]' '[["table_full"],3000]'
	record_perl calls "$named"' "x" x 1023, "y" x 1024, "z" x 3000, "a\e[2J\n"'
	expect '[.lost, counts("x" * 1023), counts("z" * 1023 + "..."), counts("a\\x1b[2J\\x0a")]' '[{"cut_names":2},[1,1],[1,1],[1,1]]'
}

# With its memory read-only, the meter's next count raises SIGSEGV, whose handler Perl runs at once.
@test "a signal handler that cuts into the meter, or dies there, is survived and said" {
	[[ $(uname -m) == x86_64 ]] || skip 'the number of mprotect is that of x86-64'
	run -0 --separate-stderr record_perl calls 'sub work {} work(); open M, "/proc/self/maps";
		($from, $to) = map hex, map /^(\w+)-(\w+).*probesmith-meter/, <M>; $from += 65536;
		$SIG{SEGV} = sub { syscall 10, $from, $to - $from, 3; $handled++; die if $dies };
		for $dies (0, 1) { eval { syscall 10, $from, $to - $from, 1; utf8::is_utf8(1) } }
		sub after { work() } after() for 1 .. 10; print $handled'
	assert_equal "$output" 2
	expect '[(.lost | keys), (stacks | ."after;work")]' '[["interrupted_events"],10]'
}

@test "a program that overwrites its meter's memory cannot upset the tracer" {
	run -137 record_perl calls 'sub f {} f(); open M, "/proc/self/maps"; ($from, $to) = map hex, map /^(\w+)-(\w+).*probesmith-meter/, <M>;
		open F, "+<", "/proc/self/mem"; sysseek F, $from + 64, 0; syswrite F, "\xff" x ($to - $from - 64); kill KILL => $$'
	expect '[.exact, .lost.damaged_memory > 0]' '[false,true]'
}
