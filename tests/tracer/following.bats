#!/usr/bin/env bats
# Which processes are traced, and which are left alone.
# shellcheck disable=SC2016

load tracer

@test "a command's children are counted from their first call, across fork and exec" {
	record_perl calls 'sub work {} work();
		for (1 .. 5) { fork or do { work() for 1 .. 10; exec $^X, "-e", "sub again {} again()" } } 1 until wait < 0'
	expect_exact
	expect '[counts("work"), counts("again")]' '[[51,51],[5,5]]'
}

@test "a wrapper may start both languages, and leave one behind" {
	need_perl && need_ruby
	printf '#!/bin/sh\n"$PERL_BIN" -e "sub p {} p()"\n"$RUBY_BIN" --disable-gems -e "def r = 1; r" &\n' >wrapper
	chmod +x wrapper
	record calls -- ./wrapper
	expect_exact
	expect '[f("p", "r") | [.language, .calls]]' '[["perl",1],["ruby",1]]'
}

@test "an exec from a second thread is followed" {
	record_perl calls 'use threads; threads->create(sub { exec $^X, "-e", "sub again {} again()" })->join'
	expect_exact
	expect 'counts("again")' '[1,1]'
}

@test "without ptrace a script is exact, and its fork is a gap" {
	need_perl
	printf '#!/usr/bin/env perl\nsub work {} work(); if (@ARGV) { fork or exit; wait }\n' >script
	chmod +x script
	PATH=${PERL_BIN%/*}:$PATH record calls --no-ptrace -- ./script
	expect '[.exact, counts("work")]' '[true,[1,1]]'
	PATH=${PERL_BIN%/*}:$PATH record calls --no-ptrace -- ./script fork
	expect '[.exact, .lost]' '[false,{"attach_gaps":1}]'
}

@test "the workers that a server has already forked are exact" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub work {} pipe R, W;
		for (1 .. 3) { fork or do { close W; <R>; work() for 1 .. 100; exit } }
		print "ready\n"; <STDIN>; close W; 1 until wait < 0'
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_exact
	expect 'counts("work")' '[300,300]'
}

@test "a worker that is forked later is followed, and its gap is said" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub work {} print "ready\n"; <STDIN>;
		fork or do { print "child $$\n"; <STDIN>; work() for 1 .. 100; exit }; wait'
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	has_two_links() { (($(grep -lE '^link_type:\s(uprobe|perf)' "/proc/$TRACER"/fdinfo/* | wc -l) >= 2)); }
	wait_until has_two_links
	proceed
	wait "$TRACER"
	expect '[.exact, .lost, counts("work")]' '[false,{"attach_gaps":1},[100,100]]'
}

@test "a bystander stays unarmed, and SIGKILL disarms the target" {
	need_perl && private_copy "$PERL_BIN"
	"$COPY" -e '$| = 1; print "ready\n"; sleep' >bystander.out 3>&- &
	local bystander=$!
	end_later "$bystander"
	wait_until test -s bystander.out
	start_target "$COPY" -e "$WORKER"
	start_tracer calls -p "$TARGET"
	assert_equal "$(semaphore "$TARGET") $(semaphore "$bystander")" '1 0'
	kill -KILL "$TRACER"
	wait_until semaphore_is "$TARGET" 0
	proceed
	wait_until target_said 'done'
}

@test "a command and its child run on, unarmed, after SIGKILL of the tracer" {
	need_perl && private_copy "$PERL_BIN"
	start_target "$PROBESMITH" calls --via probes -- "$COPY" -e '$| = 1; sub work {}
		fork or do { print getppid, " $$\n"; <STDIN>; work(); exit }; wait; print "done $?\n"'
	local parent child
	read -r parent child <target.out
	end_later "$parent" "$child"
	assert_equal "$(semaphore "$parent") $(semaphore "$child")" '1 1'
	kill -KILL "$TARGET"
	wait_until semaphore_is "$parent" 0
	wait_until semaphore_is "$child" 0
	proceed
	wait_until target_said 'done 0'
}

@test "two tracers both count exactly, and one's end does not disturb the other" {
	need_perl
	start_target "$PERL_BIN" -e "$WORKER; work() for 1 .. 500"
	start_tracer calls -p "$TARGET" -o long.json
	local first=$TRACER
	PROBESMITH_PERF_UPROBES=1 start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait_until target_said 'done'
	stop_tracer
	proceed
	wait "$first"
	expect '[.exact, counts("work")]' '[true,[1000,1000]]'
	expect '[.exact, counts("work")]' '[true,[1500,1500]]' long.json
}

@test "bpftrace on the same process is undisturbed" {
	need_perl && need_program bpftrace
	# bpftrace cannot attach to a path with a space.
	private_copy "$PERL_BIN" plain
	start_target "$COPY" -e "$WORKER; work() for 1 .. 500"
	unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"' - bpftrace -B none -p "$TARGET" \
		-e "usdt:$LIBRARY:perl:sub__entry { @n = count() } interval:ms:50 { print(0) }" \
		>bpftrace.out 3>&- &
	local other=$!
	end_later "$other"
	wait_until grep -qx 0 bpftrace.out
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait_until target_said 'done'
	stop_tracer
	proceed
	wait "$other"
	expect '[.exact, counts("work")]' '[true,[1000,1000]]'
	assert_contains "$(<bpftrace.out)" '@n: 1500'
}

@test "a library that was replaced on disk is traced as it is mapped" {
	need_perl && private_copy "$PERL_BIN"
	start_target "$COPY" -e "$WORKER"
	echo other >new && mv -f new "$LIBRARY"
	start_tracer calls -p "$TARGET" -o r.json
	proceed && proceed
	wait "$TRACER"
	expect '[.exact, counts("work")]' '[true,[1000,1000]]'
}

# Its library is on a file system that only it can see.
contained() {
	mkdir -p inside
	CONTAINED=(unshare --mount --pid --fork --kill-child --mount-proc sh -c
		'mount -t tmpfs none inside && cp "$0" inside && LD_LIBRARY_PATH=$PWD/inside exec "$@"'
		"$("$PROBESMITH" probes --library "$PERL_BIN")" "$PERL_BIN")
}

@test "a process in other mount and pid namespaces" {
	need_perl && contained
	start_target "${CONTAINED[@]}" -e "$WORKER"
	start_tracer calls -p "$TARGET" -o r.json
	proceed && proceed
	wait "$TRACER"
	expect '[.exact, counts("work")]' '[true,[1000,1000]]'
}

@test "a command that enters other namespaces" {
	need_perl && contained
	record calls -- "${CONTAINED[@]}" -e 'sub work {} work(); fork or work(); wait'
	expect '[.exact, counts("work")]' '[true,[2,2]]'
}

@test "a tracer that is itself in a pid namespace" {
	need_perl
	unshare --mount --pid --fork --mount-proc "$PROBESMITH" calls --via probes -o r.json -- "$PERL_BIN" -e 'sub work {} fork; work(); wait'
	expect '[.exact, counts("work")]' '[true,[2,2]]'
}

@test "--binary counts every process of that file, and no other" {
	need_perl && private_copy "$PERL_BIN"
	start_tracer calls --binary "$COPY" -o r.json
	"$COPY" -e 'sub work {} fork; work() for 1 .. 10; wait'
	LD_LIBRARY_PATH='' "$PERL_BIN" -e 'sub work {} work()'
	stop_tracer
	expect '[.exact, counts("work")]' '[true,[20,20]]'
}

@test "a descendant without probes is said, and makes the result inexact" {
	need_perl
	cp /usr/bin/perl plain-perl
	run -0 record_perl calls 'system "./plain-perl", "-e", 1'
	assert_contains "$output" 'plain-perl has no probes'
	expect .lost '{"untraced_processes":1}'
}
