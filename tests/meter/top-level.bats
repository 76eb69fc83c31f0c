#!/usr/bin/env bats
# Time outside any call. Naps stand for work, since they have a least length on any machine.
# shellcheck disable=SC2016

load meter

TOP='f("(top level)")'

@test "a program that makes no call has its time at top level, however it ends" {
	local end
	for end in '' 'kill KILL => $$'; do
		run record_perl calls "select undef, undef, undef, 0.2; $end"
		expect "[.exact, ($TOP | .calls, .language, .self_ns >= 2e8), $TOP.self_ns <= .duration_ns]" '[true,0,null,true,true]'
	done
	record_ruby calls 'i = 0; i += 1 while i < 5_000_000'
	expect "[$TOP.self_ns > ([.functions[].self_ns] | add) / 2, $TOP.self_ns <= .duration_ns]" '[true,true]'
}

@test "the time before, between and after calls is at top level, and is not theirs" {
	record_perl calls 'sub nap { select undef, undef, undef, 0.1 } for (1, 2) { select undef, undef, undef, 0.1; nap() }
		select undef, undef, undef, 0.1'
	expect "[$TOP.self_ns >= 3e8, $TOP.self_ns + f(\"nap\").self_ns <= .duration_ns, (stacks | keys)]" '[true,true,["(top level)","nap"]]'
	record_perl calls 'sub f {} f()' --no-time
	expect 'stacks | keys' '["f"]'
}

@test "a child that makes no call is billed where it was forked" {
	record_perl calls 'sub worker { fork or do { select undef, undef, undef, 0.2; exit }; wait } worker()'
	expect 'f("worker").self_ns >= 4e8' true
	record_perl calls 'fork or do { select undef, undef, undef, 0.2; exit }; wait'
	expect "$TOP.self_ns >= 4e8" true
}

@test "a process is not billed after its end, even if the tracer is slow to see that" {
	need_perl
	start_target "$PROBESMITH" calls --no-ptrace -o r.json -- sh -c 'echo ready; read -r line
		"$0" -e "fork or kill KILL => \$\$; wait"; echo done' "$PERL_BIN"
	kill -STOP "$TARGET"
	proceed
	wait_until target_said 'done'
	sleep 1
	kill -CONT "$TARGET"
	wait "$TARGET"
	expect "$TOP.self_ns < .duration_ns - 1e9" true
}

@test "a thread is not billed before its start or after its end" {
	record_perl calls 'use threads; sub nap { select undef, undef, undef, 0.3 } nap(); $thread = threads->create(sub {}); nap(); $thread->join'
	expect "$TOP.self_ns <= .duration_ns - 6e8" true
	record_ruby calls '$VERBOSE = nil; sleep 0.3; Array.new(5) { Thread.new { 1.itself } }.each(&:join)
		Ractor.new { 1.itself }.take if defined?(Ractor); sleep 0.3'
	expect "$TOP.self_ns <= 7 * (.duration_ns - f(\"sleep\").self_ns)" true
}

@test "Ruby: a thread that makes no call has its time at top level, and a fiber does not add to it" {
	record_ruby calls 'Thread.new { i = 0; i += 1 while i < 5_000_000 }.join'
	expect "$TOP.self_ns > f(\"join\").self_ns / 2" true
	record_ruby calls 'Fiber.new { i = 0; i += 1 while i < 5_000_000 }.resume'
	expect "$TOP.self_ns + f(\"resume\").self_ns <= .duration_ns" true
}
