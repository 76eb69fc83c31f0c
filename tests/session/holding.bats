#!/usr/bin/env bats
# A command is held with ptrace only where that is needed, since it shows.
# shellcheck disable=SC2016,SC2034,SC2154

load session

UNINTERRUPTED=$'read: 2\nwrite: 1000000'
TRACER_PID='sub f {} f(); open F, "/proc/self/status"; print map /^TracerPid:\s*(\d+)/ ? $1 ? "held" : "free" : (), <F>'

# is_run_as EXPECTED ARGUMENTS...
is_run_as() {
	run -0 --separate-stderr record calls "${@:2}" "$PERL_BIN" -e "$TRACER_PID"
	assert_equal "$* $output" "$* $1"
}

@test "an interpreter that takes its ticket is not held, whatever starts it" {
	need_perl
	AS=("${AS_USER[@]}")
	is_run_as free --
	is_run_as free -- env X=1
	is_run_as free -- timeout 600
	is_run_as free -- sh -c '"$@"; true' -
	is_run_as held -- env -i
	expect_metered
}

@test "ignored signals interrupt nothing" {
	local launcher
	need_perl
	for launcher in '' 'timeout 600'; do
		# shellcheck disable=SC2086 # Words.
		run -0 --separate-stderr record calls -- $launcher "$PERL_BIN" "$BATS_TEST_DIRNAME/interrupted.pl"
		assert_equal "$output" "$UNINTERRUPTED"
		expect_metered
	done
}

@test "a command that was held for probes is let go when the trace ends" {
	need_perl && need_bpf_build && need_tracing
	start_target "$PROBESMITH" calls --via probes -d 0.1 -o r.json -- "$PERL_BIN" "$BATS_TEST_DIRNAME/interrupted.pl" r.json
	wait "$TARGET"
	assert_equal "$(<target.out)" $'ready\n'"$UNINTERRUPTED"
}

@test "a setuid program keeps its privileges for an ordinary user, or the tracer says why not" {
	need_perl && need_root
	# Its owner is a second ordinary user, so that it grants nothing.
	install -o 65534 -m 4755 "$(command -v id)" whoami
	AS=("${AS_USER[@]}")
	run -0 --separate-stderr record calls -- "$PERL_BIN" -e 'system "./whoami", "-u"'
	assert_equal "$output" 65534
	run -0 --separate-stderr record calls -- sh -c './whoami -u; "$0" -e 1' "$PERL_BIN"
	assert_equal "$output" 65534
	run -0 --separate-stderr record calls -- env "$PERL_BIN" -e 'system "./whoami", "-u"'
	assert_equal "$output" 65534
	run -1 --separate-stderr record calls -- env ./whoami -u
	assert_equal "$output" 65534
	run -0 --separate-stderr record calls -- env -i "$PERL_BIN" -e 'system "./whoami", "-u"'
	assert_equal "$output" "$ORDINARY_ID"
	assert_contains "$stderr" 'without those privileges' --no-ptrace
}

@test "and so does a program with file capabilities" {
	need_perl && need_root && need_program setcap
	# This capability only lets it set alarms that wake the machine.
	install "$(command -v grep)" capable && setcap cap_wake_alarm=ep capable
	AS=("${AS_USER[@]}")
	run -0 --separate-stderr record calls -- "$PERL_BIN" -e 'system qw(./capable CapEff /proc/self/status)'
	assert_equal "$output" $'CapEff:\t0000000800000000'
	run -0 --separate-stderr record calls --ptrace -- "$PERL_BIN" -e 'system qw(./capable CapEff /proc/self/status)'
	assert_contains "$stderr" 'without those privileges' --no-ptrace
}

@test "under --ptrace, an interpreter that has the meter stays held, and so does what it starts" {
	need_perl
	AS=("${AS_USER[@]}")
	run -0 --separate-stderr record calls --ptrace -- "$PERL_BIN" -e 'system "env", "-i", $^X, "-e", shift' "$TRACER_PID"
	assert_equal "$output" held
	expect '[.exact, f("f").calls]' '[true,1]'
}

@test "stack reads a command that is busy" {
	need_perl
	start_target "$PROBESMITH" calls -o r.json -- "$PERL_BIN" -e '$| = 1; sub spin { print "$$\n"; 1 until -e "stop" } spin()'
	run -0 "$PROBESMITH" stack -p "$(<target.out)"
	touch stop
	assert_contains "$output" main::spin
}

@test "a filter that kills for ptrace or for perf events harms nothing" {
	local call
	need_perl
	for call in ptrace perf_event_open both; do
		forbid "$call"
		is_run_as free --
		expect '[.exact, counts("f")]' '[true,[1,1]]'
		is_run_as free -- env
		expect 'counts("f")' '[1,1]'
	done
}
