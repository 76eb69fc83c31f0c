#!/usr/bin/env bats
# How a trace ends, where its report goes, and what is refused.
# shellcheck disable=SC2016,SC2154

load tracer

@test "Ctrl-C and SIGTERM give the report, and the target lives" {
	local signal
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub work {} print "ready\n"; while (<STDIN>) { work(); print "done $.\n" }'
	for signal in 1:INT 2:TERM; do
		start_tracer calls -p "$TARGET"
		proceed
		wait_until target_said "done ${signal%:*}"
		kill "-${signal#*:}" "$TRACER"
		wait "$TRACER"
		assert_contains "$(<report.txt)" 'main::work (-e:1)' '1 call in'
	done
}

@test "-d gives the report, and then waits for a command" {
	need_perl
	run -7 "$PROBESMITH" calls -d 0.1 -o r.json -- "$PERL_BIN" -e 'select undef, undef, undef, 0.02 until -e "r.json"; exit 7'
	expect '.duration_ns >= 1e8' true
}

@test "a command keeps its streams, its status and its signals" {
	need_perl
	run -3 --separate-stderr "$PROBESMITH" calls -- "$PERL_BIN" -e 'sub f { print scalar <STDIN> } f(); exit 3' <<<hello
	assert_equal "$output" hello
	assert_contains "$stderr" main::f
	run -137 "$PROBESMITH" calls -- "$PERL_BIN" -e 'sub f { kill KILL => $$ } f()'
	assert_contains "$output" main::f
	local show='open F, "/proc/self/status"; print grep /^Sig(Blk|Ign)/, <F>; print "@{[glob q(/proc/self/fd/*)]}"; exec "sh", "-c", "ulimit -n"'
	run -0 --separate-stderr "$PERL_BIN" -e "$show"
	local plain=$output
	assert_contains "$plain" SigBlk /proc/self/fd/0
	run -0 --separate-stderr "$PROBESMITH" calls -o /dev/null -- "$PERL_BIN" -e "$show"
	assert_equal "$output" "$plain"
}

@test "a command's children can be stopped and continued" {
	need_perl
	run -0 --separate-stderr record_perl calls 'use POSIX; $pid = fork or do { kill STOP => $$; exit 5 };
		waitpid $pid, WUNTRACED; print WIFSTOPPED(${^CHILD_ERROR_NATIVE}); kill CONT => $pid; wait; print $? >> 8'
	assert_equal "$output" 15
}

@test "a signal to the tracer reaches its command" {
	need_perl
	start_target "$PROBESMITH" calls -o r.json -- "$PERL_BIN" -e '$| = 1; sub nap { print "ready\n"; sleep } nap()'
	kill -TERM "$TARGET"
	local status=0
	wait "$TARGET" || status=$?
	assert_equal "$status" 143
	expect 'counts("nap")' '[1,0]'
}

@test "a path that cannot be written is reported before the command runs" {
	need_perl
	refuses 1 'cannot write absent/r.json' calls -o absent/r.json -- "$PERL_BIN" -e 'mkdir "ran"'
	refuses 1 'Is a directory' calls -o "$PWD" --format json -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_equal "$(find . -name ran -o -name '.probesmith*')" ''
}

@test "a full disk leaves the old file, and the report is shown instead" {
	need_perl && mkdir small
	run -1 unshare -m sh -c 'mount -t tmpfs -o size=4k none small && echo old >small/r.json
		"$@"; status=$?; cat small/r.json; ls -A small; exit $status' - \
		"$PROBESMITH" calls -o small/r.json -- "$PERL_BIN" -e 'sub f {} f()'
	assert_contains "$output" 'No space left' main::f $'old\nr.json'
}

@test "each obstacle names its cause and remedy, and the command does not run" {
	need_perl
	cp /usr/bin/perl plain-perl
	printf '#!/bin/sh\nexec ruby "$@"\n' >shim
	run -1 unprivileged "$PROBESMITH" calls --via probes -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" CAP_SYS_ADMIN 'as root'
	run -1 unshare -Ur "$PROBESMITH" calls --via probes -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" 'BPF is forbidden' 'privileged container'
	refuses 1 'has no probes|probesmith build perl' calls -- ./plain-perl -e 'mkdir "ran"'
	refuses 1 'is a Perl|probesmith calls' cache -- "$PERL_BIN" -e 'mkdir "ran"'
	[[ ! -e ran ]]
	refuses 1 'there is no process 2147483647|pgrep' flow -p 2147483647
	refuses 1 "version manager's shim|RbConfig.ruby" cache --binary ./shim -d 1
	refuses 127 "there is no command 'absent'|PATH" calls -- absent
	refuses 1 'ran no Perl or Ruby|PATH' calls -- true
	head -c 5000 "$PERL_BIN" >short
	refuses 1 'damaged or truncated' faults --binary ./short -d 1
	start_target sh -c 'echo ready; read line'
	refuses 1 'is not a Perl or Ruby interpreter' calls -p "$TARGET"
}

@test "usage errors" {
	refuses 2 'give one of -p PID' calls
	refuses 2 'give one of -p PID' calls -p 1 -- true
	refuses 2 'give only one' calls -p 1 --binary perl
	refuses 2 "-d takes seconds|not 'nan'" calls -d nan -p 1
	refuses 2 '--top takes a number' calls --top 0 -p 1
	refuses 2 '--sort takes calls, self, total or name' calls --sort misses -p 1
	refuses 2 '--format takes' calls --format yaml -p 1
	refuses 2 'does not tell its format' calls -o r.yaml -p 1
	refuses 2 'calls has no option --depth' calls --depth 1 -p 1
	refuses 2 'flow has no option --via' flow --via meter -p 1
	refuses 2 "--via takes meter or probes, not 'bpf'" calls --via bpf -p 1
	refuses 2 'the meter cannot do --binary' cache --via METER --binary ruby
	refuses 2 '--sort self needs times' calls --no-time --sort self -p 1
}
