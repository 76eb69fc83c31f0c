#!/usr/bin/env bats
# The meter under limits on memory and files, and among many processes.
# shellcheck disable=SC2016,SC2034

load meter

SIZE='sub size { open my $status, "<", "/proc/self/status"; (map /^$_[0]:\s*(\d+)/, <$status>)[0] }'
DOWN='sub down { down($_[0] - 1) if $_[0] }'

need_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip 'the numbers of the system calls are those of x86-64'
}

@test "the meter adds about a megabyte of address space, and so of locked memory" {
	need_perl
	local plain traced
	plain=$("$PERL_BIN" -e "$SIZE"' print size("VmSize")')
	traced=$(record_perl calls "$SIZE"' print size("VmSize")')
	expect_metered
	((traced > plain && traced - plain < 1200))
}

@test "a program that needs most of its address space has it, under a limit from before or after" {
	need_perl
	local program='sub large { vec(my $bits, 150e6, 8) = 1 } large()'
	record calls -- prlimit --as=$((200 << 20)) "$PERL_BIN" -e "$program"
	expect_metered
	record_perl calls 'system "prlimit", "--pid", $$, "--as=" . (200 << 20); '"$program"
	expect 'counts("large")' '[1,1]'
}

@test "under a limit the tables stop growing, and the cause is named" {
	need_perl
	local limit program="$SIZE"'
		sub tree { $_[0] or return; $_->($_[0] - 1) for \&one, \&other } sub one { &tree } sub other { &tree }
		system "prlimit", "--pid", $$, @ARGV if @ARGV; $before = size("VmSize"); tree(15); exit(size("VmSize") - $before > 4096)'
	for limit in --as=$((64 << 20)) --data=$((32 << 20)) --fsize=1000000; do
		record calls -- prlimit "$limit" "$PERL_BIN" -e "$program"
		expect '[.lost.memory_limit, ([.functions[].calls] | add)]' '[1,131071]'
	done
	record calls -- "$PERL_BIN" -e "$program" -- --as=$((64 << 20))
	expect .lost.memory_limit 1
}

@test "locking all memory, before the meter starts or after, locks little more" {
	need_perl && need_root && need_x86_64
	local program="$SIZE"' $| = 1; syscall(151, 3) == 0 or die "mlockall: $!"; print "ready\n"; <STDIN>; print size("VmRSS"), "\n"'
	local plain
	plain=$("$PERL_BIN" -e "$program" </dev/null | tail -n 1)
	record_perl calls "$program" </dev/null >after.out
	expect_metered
	start_target "$PERL_BIN" -e "$program"
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_metered
	(($(tail -n 1 after.out) - plain < 2000 && $(tail -n 1 target.out) - plain < 2000))
}

@test "threads that make the tables grow side by side lose nothing" {
	record_perl calls 'use threads; sub tree { $_[0] or return; $_->($_[0] - 1) for \&one, \&other } sub one { &tree } sub other { &tree }
		$_->join for map { threads->create(\&tree, 11) } 1 .. 8'
	expect_metered
	expect '[counts("tree"), counts("one")]' '[[32760,32760],[16376,16376]]'
}

@test "a short program whose meter cannot start says why, and is counted once" {
	need_perl
	AS=("${NO_PRIVILEGE[@]}")
	local case
	for case in '--fsize=1000|ulimit -f' '--nofile=4|ulimit -n' "--data=$((4 << 20))|ulimit -v"; do
		run -0 record calls -- sh -c '"$1" -e 1; exec prlimit "$0" "$1" -e "sub f {} f()" 3>&-' "${case%|*}" "$PERL_BIN"
		assert_contains "$output" 'could not start' "${case#*|}"
		expect .lost.untraced_processes 1
	done
}

@test "a fork that finds no memory says why" {
	run -0 record_perl calls "$SIZE"' sub work {} system "prlimit", "--pid", $$, "--as=" . 1024 * (size("VmSize") + 2000);
		for (1 .. 3) { fork or do { work(); exit }; wait } work()'
	assert_contains "$output" 'could not start' 'ulimit -v'
	expect '[.lost.untraced_processes, counts("work")]' '[3,[1,1]]'
}

@test "forks reach their slices under a limit that comes later" {
	record_perl calls 'sub work {} system "prlimit", "--pid", $$, "--as=" . (50 << 20); pipe R, W;
		for (1 .. 30) { fork or do { close W; <R>; work(); exit } } close W; 1 until wait < 0'
	expect_metered
	expect 'counts("work")' '[30,30]'
}

# This limit leaves room for the parent and three children. Each fork waits until the pool has counted
# the one before, and only the first two slices are taken. Process 1 ignores an alarm that it does not handle.
@test "the slice of a fork that has ended or run another program is used again, in any pid namespace" {
	need_perl && need_root
	local wrapper
	for wrapper in env 'unshare --pid --fork'; do
		# shellcheck disable=SC2086
		record calls -- $wrapper prlimit --fsize=$((16 << 20)) "$PERL_BIN" -e '$SIG{ALRM} = sub { die }; alarm 100;
			sub work {} pipe R, W; pipe GO, ON;
			fork or do { close W; close ON; work() for 1 .. 100; <R>; work() for 1 .. 100; exit };
			open M, "/proc/self/maps"; ($at) = map hex, map /^(\w+)-.* 00000000 .*probesmith-meter/, <M>;
			for my $n (0 .. 6) {
				$n == 0 or fork or do { work(); open STDIN, "<&GO"; close ON; $n % 2 ? exit : exec "cat" };
				select undef, undef, undef, 0.01 until unpack("Q", unpack "P8", pack "Q", $at + 80) > $n
					and unpack("Q", unpack "P8", pack "Q", $at + 112) == 3;
			}
			close W; close ON; 1 until wait < 0'
		expect_metered
		expect 'counts("work")' '[206,206]'
	done
}

# Each child counts again after the tracer has had time to take it for dead.
@test "a fork keeps its slice although its maps are closed to the tracer, or it has no pid to leave" {
	need_x86_64
	AS=("${NO_PRIVILEGE[@]}")
	local hide='syscall 157, 4, 0, 0, 0, 0;' start # PR_SET_DUMPABLE
	for start in "$hide fork" 'syscall 57' "$hide syscall 57"; do
		record_perl calls "sub work {} $start or do { work(); select undef, undef, undef, 0.4; work(); exit }; wait"
		expect 'counts("work")' '[2,2]'
	done
}

# The kernel refuses to pass a descriptor once the user has more in flight than the sender may open.
@test "a stopped tracer keeps no fork, and few programs, from passing descriptors" {
	need_perl && need_x86_64
	AS=("${AS_USER[@]}")
	start_target "${AS[@]}" "$PROBESMITH" calls -o r.json -- prlimit --nofile=300 "$PERL_BIN" -MSocket -MPOSIX=_exit -e '
		$| = 1; sub work {} socketpair A, B, AF_UNIX, SOCK_DGRAM, 0; $byte = "x"; $parts = pack "PQ", $byte, 1;
		$rights = pack "QiiiI", 20, 1, 1, 0, 0; $message = pack "QQPQPQQ", 0, 0, $parts, 1, $rights, 24, 0;
		print "ready\n"; <STDIN>;
		for (1 .. 320) { fork or do { work(); exec $^X, "-e", 1 }; wait }
		print syscall(46, fileno A, $message, 0) == 1 ? "done: passed\n" : "done: $!\n"; <STDIN>'
	wait_until is_metered "$TARGET"
	kill -STOP "$TARGET"
	proceed
	wait_until target_said 'done'
	kill -CONT "$TARGET"
	proceed
	wait "$TARGET"
	target_said passed
	expect '[.exact, counts("work")]' '[false,[320,320]]'
}

# Were each event to walk the stack, these would take hours.
@test "recursion that is deeper than the tables goes on at its usual pace" {
	need_perl && need_ruby
	AS=(timeout -s KILL 100)
	record_perl calls "$DOWN down(299_999)" --table-size 16
	expect '[.exact, ([.functions[].calls] | add)]' '[false,300000]'
	record calls --table-size 16 -- prlimit --stack=$((1 << 30)) "$PERL_BIN" -e 'use overload "+" => sub { $_[0] + ($_[1] - 1) if $_[1] };
		(bless []) + 299_999'
	expect '[.exact, ([.functions[].calls] | add) >= 300000]' '[false,true]'
	RUBY_THREAD_VM_STACK_SIZE=100000000 record_ruby calls 'def down(n); down(n - 1) if n > 0; end; down(299_999)' --table-size 16
	expect '[.exact, ([.functions[].calls] | add) >= 300000]' '[false,true]'
}
