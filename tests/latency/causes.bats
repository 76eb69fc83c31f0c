#!/usr/bin/env bats
# One slow request among a thousand comes first, with its cause.
# shellcheck disable=SC2016

load latency

# plant LANGUAGE CAUSE [OPTIONS...]. A call lies within what the program's own clocks saw around it.
plant() {
	local wall cpu
	PROGRAM=$BATS_TEST_DIRNAME/planted.$1
	if [[ $1 == rb ]]; then
		need_yjit && record latency --span 'Shop#call' --by-key PATH_INFO "${@:3}" -- "$RUBY_BIN" --yjit "$PROGRAM" "$2" >own
	else
		need_perl && record latency --span Shop::call --by-key PATH_INFO "${@:3}" -- "$PERL_BIN" "$PROGRAM" "$2" >own
	fi
	read -r wall cpu <own
	OWN_CPU=$cpu
	expect '[.source, .notes.jit_stood_aside, timed, adds_up]' '["meter",null,[["call",1001,0]],true]'
	expect ".slowest[0] | [.key, .wall_ns <= $wall + 1000, .wall_ns > 0.9 * $wall]" '["/slow",true,true]'
	expect '.slowest[0].wall_ns == span("call").max_ns' true
	expect '[.slowest[].wall_ns] | [length, . == (sort | reverse)]' '[20,true]'
}

# On a busy machine a call also waits for a core, so its CPU time is checked against the program's clock.
expect_own_cpu() {
	expect ".slowest[0] | (.cpu_ns + .gc_ns) / $OWN_CPU | . > 0.95" true
}

@test "a sleep, in Ruby" {
	plant rb nap
	expect '.slowest[0] | [cause, .hottest, .line, .blocked_ns > 9e8]' "[\"blocked_ns\",\"Shop#nap\",$(line_of "$PROGRAM" 'sleep 1'),true]"
	run -0 "$PROBESMITH" report r.json --top 1
	assert_contains "$output" 'Shop#call /slow' 'mostly blocked; ' '% in Shop#nap ('
}

@test "a hot loop, in Ruby" {
	plant rb spin
	expect_own_cpu
	expect '.slowest[0] | [.hottest, .cpu_ns > 4.9e8, .cpu_ns < 6e8, .estimated]' '["Shop#crunch",true,true,false]'
}

@test "a full GC" {
	plant rb collect
	expect_own_cpu
	expect '.slowest[0] | [cause, .hottest, .cpu_ns < .gc_ns / 10]' '["gc_ns","Shop#collect",true]'
}

@test "a neighbour that hogs the GVL" {
	plant rb starve
	expect '.slowest[0] | [cause, .hottest, (.waits | length > 3)]' '["lock_wait_ns","Shop#starve",true]'
	expect '.slowest[0].lock_holder | [.function, (.thread | endswith(" neighbour")), .line]' \
		"[\"Shop#hog\",true,$(line_of "$PROGRAM" 'Math.sqrt')]"
	run -0 "$PROBESMITH" report r.json --top 1
	assert_contains "$output" 'mostly waiting for the GVL' 'neighbour held the GVL in Shop#hog ('
}

@test "a sleep, in Perl" {
	plant pl nap
	expect '.slowest[0] | [cause, .hottest, .line]' "[\"blocked_ns\",\"Shop::nap\",$(line_of "$PROGRAM" 'sleep 1')]"
	expect '.slowest[0] | .queued_ns < .blocked_ns / 2' true
}

@test "a hot loop, in Perl" {
	plant pl spin
	expect_own_cpu
	expect '.slowest[0] | [.hottest, .cpu_ns > 4.9e8, .cpu_ns < 6e8, .gc_ns, .lock_wait_ns]' '["Shop::crunch",true,true,0,0]'
}

@test "other processes that take the call's core" {
	local core
	core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	need_perl && need_program taskset
	record latency --span work -- taskset -c "$core" "$PERL_BIN" -e '
		sub work { my $end = (times)[0] + 0.2; 1 while (times)[0] < $end }
		my ($parent, @rivals) = $$;
		push @rivals, fork || do { 1 while getppid == $parent; exit } for 1 .. 3;
		work(); kill KILL => @rivals'
	expect '.slowest[0] | [cause, .queued_ns > 0.7 * .blocked_ns]' '["blocked_ns",true]'
	assert_contains "$("$PROBESMITH" report r.json)" 'mostly waiting for a core'
}

@test "with no CPU clock, samples divide the time, and the report says so" {
	plant pl nap --no-cpu-clock
	expect '.slowest[0] | [cause, .estimated]' '["blocked_ns",true]'
	plant pl spin --no-cpu-clock
	expect '.slowest[0] | [.cpu_ns > 2e7, .estimated]' '[true,true]'
	assert_contains "$("$PROBESMITH" report r.json)" '(estimated)'
}

@test "a suspended fiber is not charged for the others' work, but one that resumes another is" {
	record_ruby latency 'def burn = (start = now; nil while now < start + 0.3)
		def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
		def waits = Fiber.yield
		def drives = Fiber.new { burn }.resume
		waiter = Fiber.new { waits }.tap(&:resume); burn; waiter.resume; drives' --span waits --span drives
	expect '[.slowest[] | [.name, .wall_ns > 3e8, .cpu_ns > 2.9e8, .cpu_ns < 1e7]] | sort' \
		'[["Object#drives",true,true,false],["Object#waits",true,false,true]]'
}

@test "percentiles are within 1% of the calls' own times" {
	record_perl latency 'sub work { select undef, undef, undef, shift } work($_ % 50 ? $_ / 2e5 : 0.03) for 1 .. 300' \
		--span work --keep 1000
	expect '(.slowest | map(.wall_ns) | sort) as $all | span("work")
		| [($all | length), .total_ns == ($all | add), .max_ns == $all[-1]]
		+ ([.p50_ns / $all[149], .p90_ns / $all[269], .p99_ns / $all[296]] | map(. - 1 | fabs < 0.01))' \
		'[300,true,true,true,true,true]'
}

@test "--slower-than and --keep choose the calls that are kept, and all are counted" {
	local program='sub work { select undef, undef, undef, shift } work($_) for (0) x 50, 0.6, 0.8, 0.7'
	record_perl latency "$program" --span work --slower-than 0.55S --keep 2
	expect '[timed, [.slowest[].wall_ns >= 7e8]]' '[[["work",53,0]],[true,true]]'
	record_perl latency 'sub work {} work()' --span work --slower-than 1min
	assert_contains "$("$PROBESMITH" report r.json)" '1 call in' 'none was slow enough to keep'
}
