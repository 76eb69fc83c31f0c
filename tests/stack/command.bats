#!/usr/bin/env bats
# probesmith stack: its output, what it needs, and what it leaves behind.
# shellcheck disable=SC2016,SC2030,SC2031

load stack

BLOCKED='$| = 1; sub inner { print "ready\n"; print scalar <STDIN>, "woke\n" }
	inner()'
BUSY='$| = 1; print "ready\n"; sub spin { $n++ while 1 } spin()'

start_blocked() {
	need_perl
	start_target "${@:-$PERL_BIN}" -e "$BLOCKED"
	wait_until is_reading
}

shows_inner() {
	run -0 "$@" "$PROBESMITH" stack -p "$TARGET"
	assert_contains "$output" '  main::inner (-e:1)'
}

@test "the text has a heading for each thread, and the innermost frame first" {
	start_blocked
	run -0 "$PROBESMITH" stack -p "$TARGET"
	assert_equal "$output" "== process $TARGET, thread $TARGET (main): waiting
  main::inner (-e:1)
  (top level) (-e:2)"
}

@test "a master's workers are shown on request, and equal stacks once" {
	need_perl
	start_target "$PERL_BIN" -e 'sub work { sleep } sub odd { sleep }
		for my $code (\&work, \&odd, \&work, sub { exec "sleep", 600 }) { push @pids, fork || $code->() }
		syswrite STDOUT, "@pids\n"; sleep'
	local pids master=$TARGET
	read -ra pids <target.out
	end_later "${pids[@]}"
	for TARGET in "${pids[@]}" "$master"; do wait_until all_asleep; done
	run -0 "$PROBESMITH" stack -p "$master" --workers -o r.json -o -
	expect '[.pid, (.workers | map([.pid, .threads[0].frames[0].name]) | sort_by(.[1], .[0]) | map(.[1]))]' \
		"[$master,[\"odd\",\"work\",\"work\"]]"
	assert_equal "$(grep -c '^== ' <<<"$output")" 4
	assert_equal "$(grep -c 'main::work' <<<"$output")" 1
	assert_contains "$(grep -B 2 main::work <<<"$output")" "process ${pids[0]}," "process ${pids[2]},"
}

@test "bad usage and bad targets are refused, with the remedy" {
	refuses 2 'give one process' stack
	refuses 2 'give one process' stack -p 1 -p 2
	refuses 2 'give one process' stack -p 1 extra
	refuses 2 'text or json' stack -p 1 --format html
	refuses 2 'text or json' stack -p 1 --format frob
	refuses 2 'text or json' stack -p 1 -o a.folded
	refuses 1 'missing/a.txt' stack -p 1 -o missing/a.txt
	refuses 1 'there is no process 2147483647' stack -p 2147483647
	start_target sh -c 'echo ready; read -r line'
	refuses 1 'is not a Perl or Ruby interpreter' stack -p "$TARGET"
}

@test "a later layout, or one that lacks a row, is refused" {
	need_perl
	private_copy "$PERL_BIN"
	cp "$LIBRARY" original
	perl -0777 -pe 's/(probesmith layout of perl\0+\x28\0\0\0)\x01/$1\x02/' original >"$LIBRARY"
	start_blocked "$COPY"
	refuses 1 'format 2|use the probesmith that built it' stack -p "$TARGET"
	rm input target.out "$LIBRARY"
	perl -0777 -pe 's/cx_oldcop\0{19}/"x" x 28/e' original >"$LIBRARY"
	start_blocked "$COPY"
	refuses 1 'damaged description|cx_oldcop' stack -p "$TARGET"
}

@test "a stripped library that has since been deleted needs no privilege" {
	need_perl && need_program strip
	private_copy "$PERL_BIN"
	strip --strip-all --remove-section=.comment --remove-section=.note "$LIBRARY"
	start_target unprivileged sh -c 'echo $$; exec "$@"' - "$COPY" -e "$BLOCKED"
	TARGET=$(head -n 1 target.out)
	end_later "$TARGET"
	wait_until is_reading
	rm "$LIBRARY" "$COPY"
	! yama_restricts || skip 'Yama forbids it'
	shows_inner unprivileged
}

@test "nor does a process in a chroot inside a mount namespace" {
	need_perl && need_tracing
	! yama_restricts || skip 'Yama forbids it'
	mkdir jail
	start_target unshare --mount sh -c 'mount --rbind / jail && exec chroot jail "$@"' - \
		"${AS_USER[@]}" "$PERL_BIN" -e "$BLOCKED"
	wait_until is_reading
	shows_inner "${AS_USER[@]}"
}

@test "without the right to ptrace, the error says so" {
	need_tracing
	start_blocked
	run -1 unprivileged "$PROBESMITH" stack -p "$TARGET"
	assert_contains "$output" 'right to ptrace' 'as root'
}

@test "names stay text" {
	need_perl
	start_target "$PERL_BIN" -MSub::Util=set_subname -e '$| = 1;
		set_subname("A::\e[2J\"\n</script>", sub { print "ready\n"; <STDIN> })->()'
	run -0 "$PROBESMITH" stack -p "$TARGET" -o - -o r.json
	assert_contains "$output" '  A::\x1b[2J"\x0a</script> (-e:2)'
	expect '.threads[0].frames[0].name' '"\\x1b[2J\"\\x0a</script>"'
}

@test "a blocked process is not even woken" {
	start_blocked
	local before
	before=$(grep ctxt "/proc/$TARGET/status")
	shows_inner
	assert_equal "$(grep ctxt "/proc/$TARGET/status")" "$before"
}

@test "a stopped process is read, and stays stopped" {
	start_blocked
	kill -STOP "$TARGET"
	wait_until is_stopped
	shows_inner
	assert_contains "$output" '(main): stopped'
	is_stopped
}

@test "a process loses no signal while it is paused" {
	need_perl
	# Real-time signals are queued, so each must arrive.
	start_target "$PERL_BIN" -MPOSIX -e '$| = 1; print "ready\n";
		sigaction SIGRTMIN, POSIX::SigAction->new(sub { $got++ });
		while (1) { kill RTMIN => $$; ++$sent == $got or die "lost one" }'
	for _ in {1..100}; do snapshot; done
	kill -0 "$TARGET"
	is_untraced
}

@test "a reader that is killed leaves the process running" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub f { $_[0] ? f($_[0] - 1) : do { print "ready\n"; $n++ while 1 } } f(90_000)'
	local reader caught='' tries=0
	until [[ $caught ]]; do
		((++tries < 500)) || fail 'the reader never paused it'
		"$PROBESMITH" stack -p "$TARGET" >/dev/null 3>&- &
		reader=$!
		while [[ -z $caught ]] && kill -0 "$reader" 2>/dev/null; do
			[[ $(<"/proc/$TARGET/status") != *'tracing stop'* ]] || caught=yes
		done
		kill -KILL "$reader" 2>/dev/null || true
		wait "$reader" || true
	done
	wait_until is_untraced
	assert_equal "$(state_of "$TARGET")" R
}

start_held_by_tracer() {
	need_perl && need_tracing && need_bpf_build || return
	start_target "$PROBESMITH" flow -o /dev/null -- "$PERL_BIN" -e 'BEGIN { syswrite STDOUT, "$$\n" }' -e "$1"
	TRACER=$TARGET
	TARGET=$(head -n 1 target.out)
	end_later "$TARGET"
	wait_until target_said ready
	run ! is_untraced
}

@test "a blocked process is read although another tracer has it" {
	start_held_by_tracer "$BLOCKED"
	wait_until is_reading
	run -0 "$PROBESMITH" stack -p "$TARGET"
	assert_contains "$output" '  main::inner (-e:2)'
}

@test "a busy one gives an error that names that tracer" {
	start_held_by_tracer "$BUSY"
	refuses 1 "while process $TRACER traces it|--no-ptrace" stack -p "$TARGET"
}
