#!/usr/bin/env bats
# Starting and stopping the meter in a process that is already running.
# shellcheck disable=SC2016

load meter

# Both work in rounds, a line of input to each.
ROUNDS_IN_PERL='$| = 1; sub work {} sub inner { print "ready\n"; while (<STDIN>) { work() for 1 .. 1000; print "done $.\n" } }
	sub outer { inner() } outer()'
ROUNDS_IN_RUBY='$stdout.sync = true; def work; end; def inner; puts "ready"; round = 0
	while $stdin.gets do i = 0; work while (i += 1) <= 1000; puts "done #{round += 1}" end end; def outer; inner; end; outer'

round() {
	proceed
	wait_until target_said "done $1"
}

@test "Perl: without privilege, it waits for a call and then takes in the frames on the stack" {
	need_perl
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o r.json
	wait_until tracer_said "waiting for process $TARGET to make a call"
	is_unmetered "$TARGET"
	round 1
	wait_until tracer_said 'the meter has started'
	stop_tracer
	expect_metered
	expect stacks '{"outer":0,"outer;inner":0,"outer;inner;work":1000}'
	assert_contains "$(<"$TRACER_ERRORS")" 'counting with the meter'
}

@test "Ruby: the same, for calls and then for the cache, with no call between the two" {
	need_ruby
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$RUBY_BIN" --disable-gems -e "$ROUNDS_IN_RUBY"
	wait_until target_is_waiting
	local number=0 job
	for job in calls cache calls; do
		start_tracer "$job" -p "$TARGET" -o r.json
		round $((++number))
		wait_until target_is_waiting
		stop_tracer
		expect_metered
		if [[ $job == calls ]]; then
			expect 'stacks | [.outer, ."outer;inner;work"]' '[0,1000]'
		else
			expect 'site("work") | [.hits, .misses, .classes]' '[1000,0,{"Object":1000}]'
		fi
	done
}

@test "Ruby: frames that a JIT is running are taken in, and their unseen return loses nothing" {
	need_ruby
	local jit=()
	! "$RUBY_BIN" --yjit -v 2>/dev/null | grep -qF +YJIT || jit=(--yjit --yjit-call-threshold=1)
	start_target "$RUBY_BIN" --disable-gems "${jit[@]}" -e '$stdout.sync = true; def work; end; def after; work; end
		def inner(wait); (puts "ready"; $stdin.gets) if wait; work; end; def outer(wait); inner(wait); end
		20.times { |i| outer(i == 19); [1].each { after } }'
	wait_until target_is_waiting
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_metered
	expect 'stacks | [."times;outer;inner;work", ."times;each;after;work"]' '[1,1]'
}

@test "after SIGKILL of the tracer the memory goes at the next call, and the meter can start again" {
	local program
	need_perl && need_ruby
	for program in "$PERL_BIN|$ROUNDS_IN_PERL" "$RUBY_BIN|$ROUNDS_IN_RUBY"; do
		rm -f input target.out
		start_target "${program%%|*}" -e "${program#*|}"
		start_tracer calls -p "$TARGET"
		round 1
		wait_until tracer_has_memory
		kill -KILL "$TRACER"
		wait "$TRACER" || true
		is_metered "$TARGET"
		round 2
		is_unmetered "$TARGET"
		start_tracer calls -p "$TARGET" -o r.json
		round 3
		stop_tracer
		expect '[.source, .exact, counts("work")]' '["meter",true,[1000,1000]]'
	done
}

works_unmetered() {
	proceed && is_unmetered "$TARGET"
}

tracer_has_memory() {
	is_metered "$TRACER"
}

@test "a tracer that dies before it is answered, or before it has taken the memory, leaves nothing" {
	need_perl
	start_target "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET"
	kill -KILL "$TRACER"
	wait "$TRACER" || true
	round 1
	is_unmetered "$TARGET"

	start_tracer calls -p "$TARGET"
	kill -STOP "$TRACER"
	round 2
	is_metered "$TARGET"
	kill -KILL "$TRACER"
	wait_until works_unmetered
}

@test "a stopped tracer neither holds the target up nor loses a count" {
	need_perl
	start_target "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o r.json
	kill -STOP "$TRACER"
	round 1
	sleep 1.2
	round 2
	kill -CONT "$TRACER"
	stop_tracer
	expect '[.exact, counts("work")]' '[true,[2000,2000]]'
}

@test "a meter that waits too long for a stopped tracer stops, and that is said" {
	need_perl
	start_target "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o r.json
	kill -STOP "$TRACER"
	round 1
	is_metered "$TARGET"
	wait_until works_unmetered
	kill -CONT "$TRACER"
	stop_tracer
	# Ten seconds of the whole machine's forks may not fit in the kernel's buffer.
	expect '[(.lost | del(.process_events)), f("work").calls >= 1000]' '[{"late_tracer":1},true]'
}

@test "tracers come and go while threads and Ractors are busy" {
	local program calls
	need_perl && need_ruby
	for program in "$PERL_BIN|"'use threads; $| = 1; sub work { utf8::is_utf8(1) } sub spin { until (-e "stop") { work() for 1 .. 999 } }
		@all = map { threads->create(\&spin) } 1 .. 3; print "ready\n"; $_->join for @all; print "done\n"' \
		"$RUBY_BIN|"'$VERBOSE = nil; def work; 1.itself; end; def spin; 999.times { work } until File.exist?("stop"); end
		all = Array.new(3) { defined?(Ractor) ? Ractor.new { spin } : Thread.new { spin } }
		puts "ready"; $stdout.flush; all.each { |one| one.respond_to?(:take) ? one.take : one.join }; puts "done"'; do
		rm -f input target.out stop
		start_target "${program%%|*}" -e "${program#*|}"
		calls=0
		for _ in 1 2 3 4 5 6; do
			record calls -p "$TARGET" -d 0.05
			expect_metered
			expect 'all(.functions[] | select(.name == "work"); .calls - .returns | fabs <= 3)' true
			calls=$((calls + $(jq '[.functions[] | select(.name == "work").calls] | add // 0' r.json)))
		done
		((calls > 0))
		wait_until is_unmetered "$TARGET"
		touch stop
		wait "$TARGET"
		target_said 'done'
	done
}

@test "the meter leaves the semaphores alone, and a second tracer falls back on probes" {
	need_root
	need_perl && private_copy "$PERL_BIN"
	start_target "$COPY" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o first.json
	local first=$TRACER
	round 1
	semaphore_is "$TARGET" 0
	refuses 1 'in use by another probesmith|--via probes' calls --via meter -p "$TARGET"
	start_tracer calls -p "$TARGET" -o r.json
	tracer_said 'counting with probes'
	round 2
	TRACER=$first stop_tracer
	round 3
	semaphore_is "$TARGET" 1
	stop_tracer
	expect '[.source, .exact, counts("work")]' '["meter",true,[2000,2000]]' first.json
	expect '[.source, .exact, counts("work")]' '["probes",true,[2000,2000]]'
}

@test "workers that exist, and those forked later, are exact however short they are" {
	need_perl
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e '$| = 1; sub work {} pipe R, W;
		for (1 .. 3) { fork or do { close W; <R>; work() for 1 .. 100; exit } } print "ready\n"; <STDIN>; close W;
		for (1 .. 300) { fork or do { work() for 1 .. 10; exit }; wait } 1 until wait < 0'
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_metered
	expect 'counts("work")' '[3300,3300]'
}

@test "an exec is followed, and what may have been missed is said" {
	need_perl
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e '$| = 1; print "ready\n"; <STDIN>; exec $^X, "-e", $ARGV[0]' "${ROUNDS_IN_PERL/ready/again}"
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait_until target_said again
	works_metered() { proceed && is_metered "$TARGET"; }
	wait_until works_metered
	stop_tracer
	expect '[.lost, f("work").calls > 0]' '[{"attach_gaps":1,"process_events":1},true]'
}

@test "a target that has dropped its privileges, in namespaces of its own" {
	need_root
	need_perl
	# It must end by itself: neither unshare nor the first process of a namespace heeds SIGTERM.
	start_target unshare --net --pid --ipc --mount --fork "$PERL_BIN" -e "chroot '/var' or die; \$< = \$> = 65534; $WORKER"
	start_tracer calls -p "$TARGET" -o r.json
	proceed && proceed
	wait "$TRACER"
	expect_metered
	expect 'counts("work")' '[1000,1000]'
}

@test "whoever may not ptrace the process cannot start its meter" {
	need_root
	need_perl
	start_target "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	run -1 "${NO_PRIVILEGE[@]}" "$PROBESMITH" calls -p "$TARGET"
	assert_contains "$output" 'by this user' 'as root'
	round 1
	is_unmetered "$TARGET"
}

@test "a meter that cannot start says why, and the program does not notice" {
	need_perl
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" prlimit --fsize=100000 "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o r.json
	round 1
	stop_tracer
	tracer_said 'could not start (File too large)'
	expect .lost '{"untraced_processes":1}'
}

@test "a process with a seccomp filter of its own is counted by probes, and lives" {
	need_root
	need_perl
	"${CC:-cc}" -o sandbox "$BATS_TEST_DIRNAME/sandbox.c"
	start_target ./sandbox "$PERL_BIN" -e "$ROUNDS_IN_PERL"
	start_tracer calls -p "$TARGET" -o r.json
	round 1
	stop_tracer
	tracer_said 'seccomp filter'
	expect '[.source, .exact, counts("work")]' '["probes",true,[1000,1000]]'
	record calls -- ./sandbox "$PERL_BIN" -e 'sub work {} work(); fork or work(); wait'
	expect '[.source, .exact, counts("work")]' '["probes",true,[2,2]]'
}
