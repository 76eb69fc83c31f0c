#!/usr/bin/env bats
# Under probesmith example a command meets signals, and ends, as it would alone.
# shellcheck disable=SC2016 # The dollars belong to Perl.

load launcher

# as_a_job COMMAND...: runs it in a process group of its own, as a shell would, and prints how it ended.
as_a_job() {
	"$PERL_BIN" -e '$SIG{$_} = "DEFAULT" for qw(INT QUIT HUP);
		my $pid = fork or do { setpgrp; exec @ARGV };
		waitpid $pid, 0;
		print $? & 127 ? "signal " . ($? & 127) : "exit " . ($? >> 8), "\n"' -- "$@"
}

@test 'each signal arrives once, whether it is sent to the group or to the launcher' {
	need_bpftrace
	# The launcher passes on ALRM last, so by then a second copy of the other would have come.
	run -0 --separate-stderr as_a_job "$PROBESMITH" example subs -o report -- "$PERL_BIN" -e '
		my (@signals, %count) = qw(HUP INT QUIT TERM USR1 USR2);
		$SIG{$_} = sub { $count{+shift}++ } for @signals, "ALRM";
		sub send_and_wait {
			my ($signal, $to) = @_;
			kill $signal, $to;
			select undef, undef, undef, 0.01 until $count{$signal} or time > $^T + 100;
		}
		for my $to (-getpgrp, getppid) {
			for (@signals) {
				%count = ();
				send_and_wait($_, $to);
				send_and_wait("ALRM", getppid);
				print $count{$_};
			}
		}'
	assert_equal "$output" '111111111111exit 0'
	assert_contains "$(<report)" "$(row 24 send_and_wait -e)"
}

@test 'a death by a signal is said, and repeated after the report' {
	need_bpftrace
	local signal
	ulimit -c 0
	for signal in INT QUIT SEGV KILL; do
		run -0 as_a_job "$PROBESMITH" example subs -- "$PERL_BIN" -e "sub f {} f(); kill $signal => \$\$; sleep 120"
		assert_contains "$output" "$(row 1 f -e)" "was killed by SIG$signal"
		assert_equal "${lines[-1]}" "signal $(kill -l "$signal")"
	done
}

@test 'Ctrl-C ends the command and then the launcher, with a report' {
	need_bpftrace
	run -0 as_a_job "$PROBESMITH" example subs -- "$PERL_BIN" -e 'sub f {} f(); kill INT => -getpgrp; sleep 120'
	assert_contains "$output" "$(row 1 f -e)"
	assert_equal "${lines[-1]}" 'signal 2'
}

@test 'a status above 128 stays a status' {
	need_bpftrace
	run -0 as_a_job "$PROBESMITH" example subs -- "$PERL_BIN" -e 'exit 130'
	assert_equal "${lines[-1]}" 'exit 130'
	refute_contains "$output" killed
}

is_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

@test 'a launcher that is killed takes its tracer with it' {
	need_bpftrace
	need_program pgrep
	local tracer
	start_perl 1
	TMPDIR=$PWD start_example subs -p "$TARGET"
	tracer=$(pgrep -P "$LAUNCHER" -x bpftrace)
	kill -KILL "$LAUNCHER"
	wait_until is_gone "$tracer"
}
