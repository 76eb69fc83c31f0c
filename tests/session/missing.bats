#!/usr/bin/env bats
# A result from which a process may be missing is not called exact.
# shellcheck disable=SC2016,SC2154

load session

SHORT='sub f {} f() for 1 .. 100'

# expect_all_or_inexact CALLS: of f.
expect_all_or_inexact() {
	expect "(.exact | not) or ([.functions[] | select(.name == \"f\") | .calls] | add) == $1" true
}

@test "without root, what a running shell starts cannot be known" {
	need_perl
	AS=("${AS_USER[@]}")
	start_target "${AS[@]}" sh -c '"$0" -e "\$| = 1; print qq(\$\$\n); sleep" & read -r line
		for i in 1 2 3 4 5; do "$0" -e "$1"; done; echo done; read -r line' "$PERL_BIN" "$SHORT"
	end_later "$(<target.out)"
	start_tracer calls -p "$TARGET" -o r.json
	stop_tracer
	expect_metered
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait_until target_said 'done'
	stop_tracer
	expect '[.exact, .lost.unwatched_execs > 0]' '[false,true]'
}

@test "a short interpreter that a script starts without the ticket is counted, or said" {
	need_perl
	printf '"$1" -e "$2"\nenv -i "$1" -e "$2"\n' >script
	AS=("${AS_USER[@]}")
	record calls -- sh script "$PERL_BIN" "$SHORT"
	expect_all_or_inexact 200
	record calls --ptrace -- sh script "$PERL_BIN" "$SHORT"
	expect '[.exact, counts("f")]' '[true,[200,200]]'
	forbid perf_event_open
	record calls -- sh script "$PERL_BIN" "$SHORT"
	expect '[.exact, .lost.unwatched_execs > 0]' '[false,true]'
	record calls --ptrace -- sh script "$PERL_BIN" "$SHORT"
	expect '[.exact, counts("f")]' '[true,[200,200]]'
}

@test "an interpreter whose meter cannot start is said with its cause, and counted once" {
	local option nap
	need_perl
	AS=("${AS_USER[@]}")
	for option in --no-ptrace --ptrace; do
		for nap in 0 0.7; do
			run -0 record calls "$option" -- sh -c '"$0" -e "$1"; ulimit -f 8; "$0" -e "$1; select undef, undef, undef, $2"' \
				"$PERL_BIN" "$SHORT" "$nap"
			assert_contains "$output" 'File too large'
			expect '[.lost, counts("f")]' '[{"untraced_processes":1},[100,100]]'
		done
	done
}

@test "a process that cannot be traced is counted once, however long it is watched" {
	need_perl
	cp /usr/bin/perl plain-perl
	AS=("${AS_USER[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e 'exec "./plain-perl", "-e", q($| = 1; print "$$\n"; sleep) unless fork; sleep'
	end_later "$(<target.out)"
	record calls -p "$TARGET" -d 0.9
	expect .lost '{"untraced_processes":1}'
}

@test "five hundred children that live at once are all counted" {
	need_perl
	AS=("${AS_USER[@]}")
	record calls -- "$PERL_BIN" -MPOSIX -e 'sub f {} pipe R, W;
		for (1 .. 500) { fork // die or do { close W; f(); <R>; POSIX::_exit(0) } } close W; 1 while wait > 0'
	expect '[.exact, counts("f")]' '[true,[500,500]]'
}
