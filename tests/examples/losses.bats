#!/usr/bin/env bats
# probesmith example prints every row, or says that it has not and fails.
# shellcheck disable=SC2016 # The dollars belong to Perl.

load launcher

MANY_SUBS='sub many { eval "sub s$_ {} s$_()" for 1 .. 6000 }'

# slowly: copies its input, but leaves the writer waiting once the rows have begun.
slowly() {
	local line
	IFS= read -r line
	printf '%s\n' "$line"
	sleep 4
	cat
}

assert_every_sub() {
	assert_equal "$(grep -cE '^ +1 s[0-9]+ ' "$1")" 12000
}

@test 'a long report is whole when the command ends' {
	need_bpftrace
	set -o pipefail
	"$PROBESMITH" example subs -o /dev/stdout -- "$PERL_BIN" -e "$MANY_SUBS many()" | slowly >report
	assert_every_sub report
}

@test 'a long report is whole however many signals end the tracing' {
	need_bpftrace
	start_perl "$MANY_SUBS"' $SIG{USR1} = sub { many(); print "called\n" }'
	setsid "$PROBESMITH" example subs -p "$TARGET" >report 2>messages 3>&- 4>&- &
	local group=$!
	wait_until grep -qs attached messages
	kill -USR1 "$TARGET"
	wait_until grep -qs called output
	until grep -q 'returned from' report; do
		kill -TERM -- "-$group"
		sleep 0.1
	done
	wait "$group"
	assert_every_sub report
}

@test 'a flow that is read slowly is whole' {
	need_bpftrace
	set -o pipefail
	"$PROBESMITH" example subs-tree -o /dev/stdout -- "$PERL_BIN" -e 'sub a_long_enough_name {} a_long_enough_name() for 1 .. 3000' |
		slowly >report
	assert_equal "$(grep -c a_long_enough_name report)" 6000
}

@test 'events that bpftrace loses make it fail' {
	need_bpftrace
	BPFTRACE_PERF_RB_PAGES=1 run -1 "$PROBESMITH" example subs-tree -o report -- \
		"$PERL_BIN" -e 'sub f {} f() for 1 .. 50000'
	assert_contains "$output" 'bpftrace lost events' 'the report is incomplete'
}

@test 'so do events that it loses just as the command ends' {
	need_bpftrace
	local statuses cpus
	# The first calls fill the pipes, so that nothing is printed after the rest overflow.
	# On a processor of its own, nothing that bpftrace does at its end reveals the loss.
	cpus=$(awk '$1 == "Cpus_allowed_list:" { print $2 }' /proc/self/status)
	{
		taskset -c "${cpus%%[,-]*}" "$PROBESMITH" example subs-tree -o /dev/stdout -- \
			taskset -c "${cpus##*[,-]}" "$PERL_BIN" -e \
			'sub a_long_enough_name {} for my $calls (3500, 20000) { sleep 2; a_long_enough_name() for 1 .. $calls }
			mkdir "ended"' 2>messages |
			{ wait_until test -e ended && cat >report; }
		statuses=${PIPESTATUS[*]}
	} || true
	assert_equal "$statuses" '1 0'
	assert_contains "$(<messages)" 'bpftrace lost events'
}

@test 'a full table makes it fail' {
	need_bpftrace
	BPFTRACE_MAP_KEYS_MAX=16 run -1 "$PROBESMITH" example subs -o report -- \
		"$PERL_BIN" -e 'eval "sub s$_ {} s$_()" for 1 .. 40'
	assert_contains "$output" 'map is full' 'the report is incomplete'
}

@test 'a tracer that something else ends makes it fail' {
	need_bpftrace
	need_program pgrep
	local status=0
	start_perl 1
	start_example subs -p "$TARGET"
	kill "$(pgrep -P "$LAUNCHER" -x bpftrace)"
	wait "$LAUNCHER" || status=$?
	assert_equal "$status" 1
	assert_contains "$(<messages)" 'ended before its target did'
}

@test 'a full disk makes it fail' {
	need_bpftrace
	run -1 "$PROBESMITH" example subs -o /dev/full -- "$PERL_BIN" -e 'sub f {} f()'
	assert_contains "$output" 'the report is incomplete'
}

@test "a name with a line break keeps its row, and one that looks like bpftrace's warning costs none" {
	need_bpftrace
	run -0 "$PROBESMITH" example subs -- "$PERL_BIN" -MSub::Util=set_subname -e 'set_subname("a\nb", sub {})->()'
	assert_contains "$output" "$(row 1 'a?b' -e)"
	run -0 "$PROBESMITH" example subs-tree -- "$PERL_BIN" -e \
		'*__ANON__ = *{"WARNING: Failed to map_update_elem"}; sub {}->(); sub after {} after()'
	assert_contains "$output" '-> WARNING' '-> after' '<- after'
}

@test 'a loss that DTrace or SystemTap only mentions makes it fail' {
	need_perl
	local message
	mkdir bin
	printf '%s\n' '#!/bin/sh' 'echo "Tracing; Ctrl-C ends."' 'echo "$MESSAGE" >&2' \
		'until [ "$1" = -x ]; do shift; done' 'while kill -0 "$2" 2>/dev/null; do sleep 0.05; done' >bin/stap
	chmod +x bin/stap
	while read -r message; do
		MESSAGE=$message PATH=$PWD/bin:$PATH run -1 "$PROBESMITH" example subs -t stap -- "$PERL_BIN" -e 1 </dev/null
		assert_contains "$output" "$message" 'the report is incomplete'
	done <<-'END'
		dtrace: 1 drop on CPU 0
		dtrace: 12 aggregation drops on CPU 1
		dtrace: 3 dynamic variable drops with non-empty dirty list
		dtrace: error on enabled probe ID 2
		WARNING: Number of errors: 0, skipped probes: 4
		WARNING: There were 2 transport failures.
	END
	MESSAGE='WARNING: unused variable' PATH=$PWD/bin:$PATH run -0 "$PROBESMITH" example subs -t stap -- "$PERL_BIN" -e 1
}
