#!/usr/bin/env bats
# A traced command gets its signals, stops and dies as it would by itself.
# shellcheck disable=SC2153,SC2016,SC2154

load ../meter/meter

# It counts each signal, until it reads a line.
COUNTER='$| = 1; for my $name (@ARGV) { $SIG{$name} = sub { $seen{$name}++; print "got $name\n" } }
	print "$$\n"; 1 until defined <STDIN>; print "seen ", join(" ", map "$_=$seen{$_}", sort keys %seen), "\n"'

# start_job ARGUMENTS...: the tracer, as a shell starts a job. TARGET is its id and its group's.
start_job() {
	rm -f input target.out r.json
	start_target perl -e '$SIG{$_} = "DEFAULT" for qw(INT QUIT TSTP); setpgrp; exec @ARGV' \
		"$PROBESMITH" calls -o r.json "$@"
	COMMAND=$(head -n 1 target.out)
	end_later "$COMMAND"
}

state_is() {
	grep -q "^State:.[$2]" "/proc/$1/status"
}

# The tracer passes signals on in turn, so by the time that this one arrives all before it have.
catch_up() {
	kill -WINCH "$TARGET"
	wait_until target_said 'got WINCH'
}

# how_it_ends ARGUMENTS...: as its parent sees it.
how_it_ends() {
	perl -e 'system @ARGV; print $? & 127 ? "signal " . ($? & 255) : "exit " . ($? >> 8)' "$PROBESMITH" "$@"
}

@test "a signal arrives once, be it sent to the group or to the tracer" {
	local holding sign name names=(HUP INT QUIT TERM USR1 USR2 ALRM)
	need_perl
	for holding in --no-ptrace --ptrace; do
		for sign in - ''; do
			start_job "$holding" -- "$PERL_BIN" -e "$COUNTER" "${names[@]}" WINCH
			for name in "${names[@]}"; do
				kill "-$name" -- "$sign$TARGET"
				wait_until target_said "got $name"
			done
			catch_up
			proceed
			wait "$TARGET"
			assert_equal "$(tail -n 1 target.out)" 'seen ALRM=1 HUP=1 INT=1 QUIT=1 TERM=1 USR1=1 USR2=1 WINCH=1'
		done
	done
}

@test "a command in a group of its own gets what is sent to the tracer's group" {
	need_perl
	start_job -- "$PERL_BIN" -e "setpgrp; $COUNTER" USR1
	kill -USR1 -- "-$TARGET"
	wait_until target_said 'got USR1'
	proceed
	wait "$TARGET"
}

@test "USR1, USR2 and QUIT do not end the trace of a command that goes on" {
	local name
	need_perl
	start_job -- "$PERL_BIN" -e "$COUNTER; sub after {} after()" USR1 USR2 QUIT WINCH
	for name in USR1 USR2 QUIT; do kill "-$name" -- "-$TARGET"; done
	catch_up
	proceed
	wait "$TARGET"
	expect 'counts("after")' '[1,1]'
}

@test "under -p, USR1 and USR2 do nothing and QUIT gives the report" {
	need_perl
	start_target "$PERL_BIN" -e "$WORKER"
	start_tracer calls -p "$TARGET" -o r.json
	kill -USR1 "$TRACER"
	kill -USR2 "$TRACER"
	proceed
	wait_until target_said 'done'
	kill -QUIT "$TRACER"
	wait "$TRACER"
	expect 'counts("work")' '[1000,1000]'
}

@test "Ctrl-Z stops the job when it has stopped the command, and fg resumes both" {
	local holding handler
	need_perl
	for holding in --no-ptrace --ptrace; do
		for handler in '"DEFAULT"' 'sub { print "tidying\n"; kill STOP => $$ }'; do
			start_job "$holding" -- "$PERL_BIN" -e "\$SIG{TSTP} = $handler; $COUNTER" CONT WINCH
			kill -TSTP -- "-$TARGET"
			wait_until state_is "$TARGET" T
			state_is "$COMMAND" Tt
			kill -CONT -- "-$TARGET"
			catch_up
			proceed
			wait "$TARGET"
			assert_equal "$(tail -n 1 target.out)" 'seen CONT=1 WINCH=1'
		done
	done
}

@test "Ctrl-Z does not stop a job whose command ignores it" {
	need_perl
	start_job -- "$PERL_BIN" -e "\$SIG{TSTP} = 'IGNORE'; $COUNTER" WINCH
	kill -TSTP -- "-$TARGET"
	catch_up
	proceed
	wait "$TARGET"
	expect_metered
}

@test "a command that is stopped and continued by itself does not stop the tracer" {
	need_perl
	start_job -- "$PERL_BIN" -e "$COUNTER" WINCH
	kill -STOP "$COMMAND"
	wait_until state_is "$COMMAND" T
	kill -CONT "$COMMAND"
	catch_up
	proceed
	wait "$TARGET"
}

@test "the tracer dies of its command's signal, with no core, after it has reported and said so" {
	local signal
	need_perl
	for signal in 2:INT 9:KILL 11:SEGV 13:PIPE; do
		rm -f r.json
		run -0 --separate-stderr how_it_ends calls -o r.json -- "$PERL_BIN" -e \
			'sub f {} f(); $SIG{$ARGV[0]} = "DEFAULT" if $ARGV[0] ne "KILL"; kill $ARGV[0] => $$; sleep' "${signal#*:}"
		assert_equal "$output" "signal ${signal%:*}"
		assert_contains "$stderr" "was killed by signal ${signal%:*}, SIG${signal#*:}"
		expect 'counts("f")' '[1,1]'
	done
	run -0 --separate-stderr how_it_ends calls -o r.json -- "$PERL_BIN" -e 'exit 130'
	assert_equal "$output" 'exit 130'
	refute_contains "$stderr" killed
}

@test "the death of a running target by a signal is said, and so is a worker's" {
	local worker master
	need_perl
	# Nothing reaps them, so that a kernel before 6.15 can tell too.
	start_target sh -c '"$0" -e "$1" & exec sleep 600' "$PERL_BIN" '$| = 1; $pid = fork and print "$$ $pid\n"; sleep'
	read -r master worker <target.out
	end_later "$master" "$worker"
	start_tracer calls -p "$master"
	kill -ABRT "$worker"
	wait_until tracer_said "process $worker was killed by signal 6, SIGABRT"
	kill -SEGV "$master"
	wait "$TRACER"
	tracer_said "process $master was killed by signal 11, SIGSEGV"
}

@test "under --binary too, a death by a signal is said, also of a process that starts later" {
	local when
	need_perl && need_bpf_build && need_tracing && private_copy "$PERL_BIN"
	for when in before after; do
		rm -f input target.out
		[[ $when == before ]] || start_tracer calls --binary "$COPY"
		start_target sh -c '"$0" -e "$1" & exec sleep 600' "$COPY" '$| = 1; print "$$\n"; sleep'
		end_later "$(<target.out)"
		[[ $when == after ]] || start_tracer calls --binary "$COPY"
		wait_until has_pidfd_of "$(<target.out)"
		kill -SEGV "$(<target.out)"
		wait_until tracer_said "process $(<target.out) was killed by signal 11"
		stop_tracer
	done
}

has_pidfd_of() {
	grep -qs "^Pid:.$1\$" "/proc/$TRACER/fdinfo/"*
}

@test "where standard error holds a recording, a death by a signal is a note in that" {
	need_perl
	"$PROBESMITH" calls --format json -- "$PERL_BIN" -e 'sub f {} f(); kill KILL => $$' 2>r.json && fail 'it lived'
	expect .notes '{"killed":1}'
}

@test "a command that is missing gives 127, and one that cannot be run 126" {
	need_perl
	touch plain
	printf '#!/no/such/perl\n' >script
	chmod +x script
	refuses 127 "there is no command 'absent'" calls -- absent
	refuses 127 "there is no command './absent'" calls -- ./absent
	refuses 127 'cannot run ./script' calls -- ./script
	refuses 126 'cannot run ./plain|executable' calls -- ./plain
	refuses 126 'cannot run /tmp' calls -- /tmp
}
