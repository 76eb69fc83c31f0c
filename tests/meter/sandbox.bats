#!/usr/bin/env bats
# Seccomp filters, whoever installs them and whenever.
# shellcheck disable=SC2016,SC2034

load meter

# allow_only NUMBER...: Perl that makes no sub call, and after which any other system call is fatal.
# Reading, writing, exiting and what malloc() does are always allowed.
allow_only() {
	[[ $(uname -m) == x86_64 ]] || skip 'the numbers of the system calls are those of x86-64'
	# Perl resets every signal's handler as it exits, for which glibc calls sigprocmask from 2.41 on.
	printf '%s\n' 'glibc 2.41' "$(getconf GNU_LIBC_VERSION)" | sort -VC && set -- 14 "$@"
	local IFS=,
	CONFINE='$code = join "", map pack("SCCL", @$_), [0x20, 0, 0, 0],
		(map { [0x15, 0, 1, $_], [6, 0, 0, 0x7fff0000] } 0, 1, 3, 9, 11, 12, 13, 15, 25, 60, 231, '"$*"'), [6, 0, 0, 0x80000000];
		$filter = pack "Sx6P", length($code) / 8, $code;
		syscall(157, 38, 1, 0, 0, 0) == 0 and syscall(157, 22, 2, $filter, 0, 0) == 0 or die "prctl: $!";'
}

# A container's filter is one that allows all that the meter does. The sandbox's kills for memfd_create.
make_filters() {
	"${CC:-cc}" -o sandbox "$BATS_TEST_DIRNAME/sandbox.c"
	"${CC:-cc}" -DFORBIDDEN=SYS_acct -o container "$BATS_TEST_DIRNAME/sandbox.c"
}

make_library() {
	"${CC:-cc}" -shared -fPIC "$@" -o confine.so "$BATS_TEST_DIRNAME/confine.c"
}

XS='require DynaLoader; DynaLoader::dl_install_xsub("confine",
	DynaLoader::dl_find_symbol(DynaLoader::dl_load_file("./confine.so"), "confine"));'

@test "a filter that comes later allows only what malloc needs, and the tables grow" {
	allow_only
	record_perl calls "$CONFINE"' sub down { down($_[0] - 1) if $_[0] } down(30_000)'
	expect_metered
	expect 'counts("down")' '[30001,30001]'
}

@test "and the program forks, by either way" {
	allow_only 14 56 57 61 273 # sigprocmask, clone, fork, wait4, set_robust_list
	record_perl calls "$CONFINE"' sub down { down($_[0] - 1) if $_[0] }
		for $bare (0, 1) { ($bare ? syscall 57 : fork) or do { down(9_999); exit }; wait; $? and exit 1 }'
	expect_metered
	expect 'counts("down")' '[20000,20000]'
}

@test "and the tracer leaves, or is killed" {
	need_perl && allow_only
	local signal
	for signal in INT KILL; do
		rm -f input target.out
		start_target "$PERL_BIN" -e '$| = 1; sub work {} print "ready\n"; <STDIN>; work(); '"$CONFINE"'
			print "confined\n"; <STDIN>; work(); print "done\n"; <STDIN>'
		start_tracer calls -p "$TARGET"
		proceed
		wait_until target_said confined
		wait_until is_metered "$TRACER"
		kill "-$signal" "$TRACER"
		wait "$TRACER" || [[ $signal == KILL ]]
		proceed
		wait_until target_said 'done'
		is_unmetered "$TARGET"
	done
}

@test "a filter that comes between the ticket and the next call" {
	need_perl && allow_only
	start_target "$PERL_BIN" -e '$| = 1; sub work {} print "ready\n"; <STDIN>; '"$CONFINE"' work() for 1 .. 10'
	start_tracer calls -p "$TARGET" -o r.json
	kill -STOP "$TRACER"
	proceed
	wait "$TARGET"
	kill -CONT "$TRACER"
	wait "$TRACER"
	expect 'counts("work")' '[10,10]'
}

@test "a ticket that has not been read is taken back when the tracer leaves" {
	need_perl && make_library -DWAITS
	start_target "$PERL_BIN" -e "$XS"' $| = 1; sub work {} confine(print "ready\n"); work()'
	wait_until target_is_waiting
	start_tracer calls -p "$TARGET"
	stop_tracer
	proceed
	wait "$TARGET"
}

@test "Perl: a filter from XS, and then threads, a fork and execs" {
	make_library
	record_perl calls "use threads; $XS"' sub work {} confine(); $_->join for map { threads->create(\&work) } 1 .. 3;
		fork or do { work(); exit }; wait; $? and exit 1; system $^X, "-e", 1 and exit 2; %ENV = (); exec "/bin/true"'
	expect 'counts("work")' '[4,4]'
}

@test "Ruby: a filter from Fiddle, and then threads, a fork and an exec" {
	need_ruby && make_library -DMAY_NAME_THREADS
	"$RUBY_BIN" -rfiddle -e 1 || skip_or_fail 'this Ruby has no Fiddle'
	record calls -- "$RUBY_BIN" -rfiddle -e 'def work; end; def down(n); down(n - 1) if n > 0; end
		Fiddle::Function.new(Fiddle.dlopen("./confine.so")["confine"], [], Fiddle::TYPE_VOID).call
		Array.new(3) { Thread.new { work; down(5000) } }.each(&:join); Process.wait(fork { work })
		exit($?.success? && system("/bin/true", unsetenv_others: true))'
	expect 'counts("work")' '[4,4]'
}

@test "a container's filter, which the tracer has too, still gets the meter" {
	need_perl && make_filters
	AS=(./container "${NO_PRIVILEGE[@]}")
	record_perl calls 'sub work {} fork; work(); wait'
	expect_metered
	expect 'counts("work")' '[2,2]'
	start_target "${AS[@]}" "$PERL_BIN" -e "$WORKER"
	start_tracer calls -p "$TARGET" -o r.json
	proceed && proceed
	wait "$TRACER"
	expect_metered
	expect 'counts("work")' '[1000,1000]'
}

@test "in a container, a process with one more filter is left alone, and that is said" {
	need_perl && make_filters
	AS=(./container "${NO_PRIVILEGE[@]}")
	run -0 record calls -- sh -c '"$0" -e "sub work {} work()" && ./sandbox "$0" -e "sub work {} work()"' "$PERL_BIN"
	assert_contains "$output" 'seccomp filter'
	expect '[.lost.untraced_processes, counts("work")]' '[1,[1,1]]'
	start_target "${AS[@]}" ./sandbox "$PERL_BIN" -e "$WORKER"
	run -1 record calls -p "$TARGET"
	assert_contains "$output" 'seccomp filter'
	proceed && proceed
	wait "$TARGET"
}

@test "a filter on one thread alone is enough to keep the ticket away" {
	need_perl && make_library
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e "use threads; $XS"' $| = 1; sub work {}
		threads->create(sub { confine(); print "ready\n"; <STDIN>; work() })->join'
	run -1 record calls -p "$TARGET"
	assert_contains "$output" 'seccomp filter'
	proceed
	wait "$TARGET"
}

@test "an interpreter that starts under a filter finds that out with the loader's own calls" {
	need_perl && make_library
	AS=("${NO_PRIVILEGE[@]}")
	run -0 record_perl calls "$XS"' confine(); exit(system($^X, "-e", "sub work {} work()") != 0)'
	assert_contains "$output" 'seccomp filter'
	expect .lost.untraced_processes 1
	need_ruby && make_library -DMAY_NAME_THREADS
	run -0 record_perl calls "$XS"' confine(); exit(system($ENV{RUBY_BIN}, "--disable-gems", "-e", 1) != 0)'
	expect .lost.untraced_processes 1
}
