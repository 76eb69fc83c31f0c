#!/usr/bin/env bats
# The meter under `-- COMMAND`, whatever the command does to its surroundings.
# shellcheck disable=SC2016,SC2034

load meter

# each_way COMMAND...: as root, without privilege, and with neither that nor ptrace.
each_way() {
	local AS=() OPTIONS=()
	"$@"
	AS=("${NO_PRIVILEGE[@]}")
	"$@"
	OPTIONS=(--no-ptrace)
	"$@"
}

# counted NAME COUNTS COMMAND...
counted() {
	record calls "${OPTIONS[@]}" -- "${@:3}"
	expect_metered
	expect "counts(\"$1\")" "$2"
}

@test "children are exact across fork and exec" {
	need_perl
	each_way counted work '[56,56]' "$PERL_BIN" -e 'sub work {} work();
		for (1 .. 5) { fork or do { work() for 1 .. 10; exec $^X, "-e", "sub work {} work()" } } 1 until wait < 0'
}

@test "Ruby's fork, system and daemon" {
	need_ruby
	each_way counted work '[4,4]' "$RUBY_BIN" --disable-gems -e 'def work; end; work; Process.wait(fork { work })
		system(ENV["RUBY_BIN"], "--disable-gems", "-e", "def work; end; work"); Process.daemon(true, true); sleep 0.1; work'
}

@test "a wrapper may start both languages, and leave one behind" {
	need_perl && need_ruby
	each_way counted r '[1,1]' sh -c '"$PERL_BIN" -e "sub p {} p()"; (sleep 0.1; "$RUBY_BIN" --disable-gems -e "def r; end; r") &'
	expect 'counts("p")' '[1,1]'
}

@test "a chain of children, each outliving its parent at once, is followed to its end" {
	need_perl
	echo 'if [ "$1" = 0 ]; then "$PERL_BIN" -e "sub work {} work()"; else sh chain $(($1 - 1)) & fi' >chain
	each_way counted work '[1,1]' sh chain 300
}

@test "a child that the tracer has inherited is neither traced nor waited for" {
	need_perl
	# As `2> >(cat)` does, this leaves it a child that ends only after it has.
	with_reader() {
		local AS=(timeout -s KILL 60 "${AS[@]}" bash -c 'exec 2> >(cat >/dev/null); exec "$@"' -)
		counted work '[2,2]' "$PERL_BIN" -e 'sub work {} fork; work()'
	}
	each_way with_reader
}

@test "a child that the C library did not fork" {
	need_perl
	[[ $(uname -m) == x86_64 ]] || skip 'the number of fork is that of x86-64'
	each_way counted work '[200001,200001]' "$PERL_BIN" -e 'sub work {} work(); syscall 57; work() for 1 .. 100_000; wait'
}

@test "a program that closes every descriptor, clears its environment and then forks" {
	need_perl
	each_way counted work '[3,3]' "$PERL_BIN" -MPOSIX -e 'sub work {} work(); %ENV = (); POSIX::close($_) for 0 .. 255; fork; work(); wait'
}

@test "a program that drops its privileges, and then forks" {
	need_perl && need_root
	counted work '[3,3]' "$PERL_BIN" -e 'sub work {} work(); chroot "/var" or die; $< = $> = 65534; fork; work(); wait'
}

@test "an interpreter that is started in other namespaces" {
	need_perl && need_root
	counted work '[2,2]' unshare --user --map-root-user --net --pid --fork "$PERL_BIN" -e 'sub work {} fork; work(); wait'
}

@test "an interpreter that is started with an empty environment" {
	need_perl && need_ruby
	AS=("${NO_PRIVILEGE[@]}")
	counted work '[2,2]' env -i "$PERL_BIN" -e 'sub work {} BEGIN { work() } exec $^X, "-e", "sub work {} work()"'
	counted work '[1,1]' env -i "$RUBY_BIN" --disable-gems -e 'def work; end; work'
}

@test "without ptrace or privilege, an exec that drops the ticket is said" {
	need_perl && need_ruby
	AS=("${NO_PRIVILEGE[@]}")
	record_perl calls '%ENV = (); system $^X, "-e", 1' --no-ptrace
	expect '[.exact, .lost.process_events]' '[false,1]'
	record_ruby calls 'system("true"); system("true", unsetenv_others: true)' --no-ptrace
	expect .lost '{"process_events":1}'
}

@test "the program has the descriptors, signals and errno that it would have had" {
	need_perl
	local show='sub f {} $! = 33; f(); print $! + 0; open F, "/proc/self/status"; print grep /^Sig(Blk|Ign|Cgt)/, <F>;
		$! = 34; fork or do { f(); print $! + 0, " @{[glob q(/proc/self/fd/*)]}"; exit }; wait'
	run -0 --separate-stderr "$PERL_BIN" -e "$show"
	local plain=$output
	assert_contains "$plain" SigBlk /proc/self/fd/0
	run -0 --separate-stderr record_perl calls "$show"
	assert_equal "$output" "$plain"
}

@test "a setgid interpreter ignores the environment" {
	need_perl && need_root
	local program='open F, "/proc/self/maps"; print scalar(grep /probesmith-meter/, <F>), " ", $( != $) ? "setgid" : "plain"'
	cp "$PERL_BIN" perl
	AS=("${NO_PRIVILEGE[@]}")
	run -0 --separate-stderr record calls --no-ptrace -- ./perl -e "$program"
	assert_equal "$output" '1 plain'
	chgrp 65534 perl && chmod g+s perl
	run -0 --separate-stderr record calls --no-ptrace -- ./perl -e "$program"
	assert_equal "$output" '0 setgid'
}

@test "a ticket that is stale, mangled or another user's starts nothing" {
	need_perl
	local program='sub f {} f(); open F, "/proc/self/maps"; print scalar grep /probesmith-meter/, <F>' ticket
	start_target "$PROBESMITH" calls -o r.json -- sh -c 'echo "$PROBESMITH_METER"; read -r line'
	read -r ticket <target.out
	local fields
	IFS=. read -ra fields <<<"$ticket"
	with() {
		local changed=("${fields[@]}") IFS=.
		changed[$1]=$2
		PROBESMITH_METER="${changed[*]}" "$PERL_BIN" -e "$program"
	}
	assert_equal "$(with 0 1) $(with 0 2) $(with 2 ffffffff) $(with 3 1) $(with 4 fffe) $(with 5 1) $(with 6 0) $(with 6 1.1)" '1 0 0 0 0 0 0 0'
	assert_equal "$(PROBESMITH_METER='' "$PERL_BIN" -e "$program")" 0
	with 6 2 >/dev/null
	proceed
	wait "$TARGET"
	expect 'counts("f")' '[1,1]'
}

@test "what was counted survives a crash, and a call that was running has its time" {
	need_perl && need_ruby
	each_way counted work '[1000,1000]' sh -c '"$@"; true' - "$PERL_BIN" -e 'sub work {} work() for 1 .. 1000;
		sub nap { select undef, undef, undef, 0.05; kill KILL => $$ } nap()'
	expect '[counts("nap"), f("nap").self_ns >= 5e7]' '[[1,0],true]'
	run -137 record_ruby cache '100.times { 1.abs }; Process.kill(:KILL, $$)'
	expect '[.exact, (site("abs") | .hits, .misses)]' '[true,99,1]'
}

@test "an interpreter without a meter is counted by probes beside one that has it" {
	need_perl && need_ruby && need_root && private_copy "$PERL_BIN"
	objcopy --remove-section .note.probesmith.meter "$LIBRARY"
	local both=(sh -c 'env -u PROBESMITH_METER "$0" -e "sub p {} p()"; "$RUBY_BIN" --disable-gems -e "def r; end; r"' "$COPY")
	run -0 record calls -- "${both[@]}"
	assert_contains "$output" 'counting with probes' 'counting with the meter'
	expect '[.source, .exact, counts("p"), counts("r")]' '["meter and probes",true,[1,1],[1,1]]'
	AS=("${NO_PRIVILEGE[@]}")
	run -0 record calls -- "${both[@]}"
	assert_contains "$output" 'has no meter' 'probesmith build perl' 'as root'
	expect '[.source, .lost]' '["meter",{"untraced_processes":1}]'
	refuses 1 'has no meter|leave out --via meter' calls --via meter -- "$COPY" -e 1
}

@test "a report that a program will read from standard error stands alone" {
	need_perl
	"$PROBESMITH" calls --format json -- "$PERL_BIN" -e 'sub f {} f()' 2>r.json
	expect_metered
}
