# shellcheck shell=bash
# One run: hold the command, attach the tracer, release the command, and collect the report.

# A twentieth of a second. sleep would be a process, which a signal to the group would kill.
pause() {
	read -r -t 0.05 -u "$IDLE" || true
	handle_signals
}

# wait_for_flag FLAG PID: fails if the process ends, or the user gives up, first.
wait_for_flag() {
	until [[ -e $1 ]]; do
		! $INTERRUPTED || return
		is_running "$2" || [[ -e $1 ]] || return
		pause
	done
}

# reap PID: its exit status, however many signals come first.
reap() {
	while is_running "$1"; do
		pause
	done
	wait "$1"
} 2>/dev/null

# Descriptor 3 gets the report.
open_report() {
	if [[ -n $OUTPUT ]]; then
		{ exec 3>"$OUTPUT"; } 2>/dev/null || die "cannot write to '$OUTPUT'" 'Name another file with -o.'
	elif [[ -n $PID ]]; then
		exec 3>&1
	else
		exec 3>&2
	fi
}

# Sets TRACER_PID, and REPORT_PID and MESSAGES_PID, which read its output to the end.
start_tracer() {
	mkfifo "$WORK/output" "$WORK/messages"
	(
		trap '' "${SIGNALS[@]}"
		format_report "$WORK/attached"
	) <"$WORK/output" >&3 8>&- &
	REPORT_PID=$!
	(
		trap '' "${SIGNALS[@]}"
		if [[ $TRACER == bpftrace ]]; then pass_bpftrace_messages; else pass_messages; fi
	) <"$WORK/messages" >&2 8>&- &
	MESSAGES_PID=$!
	# A second signal makes a tracer drop its report, so it gets a process group of its own.
	set -m
	exec_tracer </dev/null >"$WORK/output" 2>"$WORK/messages" 3>&- 8>&- &
	TRACER_PID=$!
	set +m
}

# Waits for five seconds at most, until the tracer sleeps and all that it has written is read.
let_tracer_catch_up() {
	local ticks
	for ((ticks = 0; ticks < 100; ticks++)); do
		is_running "$TRACER_PID" || return 0
		is_busy "$TRACER_PID" || read -r -t 0 <>"$WORK/output" || return 0
		pause
	done
	return 1
}

# A signal makes bpftrace drop whatever it has yet to print, and still exit with 0. So it gets one
# only if its target runs on, since it ends by itself otherwise, and is held still meanwhile so that
# it cannot begin its report. Fails if it was behind.
stop_bpftrace() {
	local status=0
	is_running "$PID" || return 0
	let_tracer_catch_up || status=1
	kill -STOP "$TRACER_PID" || return 0
	if is_running "$PID"; then kill -TERM "$TRACER_PID"; else status=0; fi
	kill -CONT "$TRACER_PID"
	return "$status"
} 2>/dev/null

# DTrace and SystemTap print all that they hold after one signal.
stop_other_tracer() {
	local ticks
	for ((ticks = 0; ticks < 20; ticks++)); do
		if is_running "$PID" || ! is_running "$TRACER_PID"; then break; fi
		pause
	done
	until let_tracer_catch_up; do
		! is_running "$PID" || break
	done
	kill -TERM "$TRACER_PID" 2>/dev/null || true
}

# Fails if the tracer did, if it lost anything, or if its report could not be written.
finish_tracer() {
	local status=0
	if [[ $TRACER != bpftrace ]]; then
		stop_other_tracer
	elif ! stop_bpftrace; then
		say 'bpftrace was still behind when the trace ended, so its last rows are missing'
		status=1
	fi
	reap "$TRACER_PID" || status=1
	reap "$REPORT_PID" || status=1
	reap "$MESSAGES_PID" || status=1
	return "$status"
}

# The timer's input closes with the launcher, so that it is not left behind.
start_timer() {
	exec 4> >(
		trap '' "${SIGNALS[@]}"
		exec >/dev/null 2>&1 3>&- 8>&-
		read -r -t "$DURATION" || (($? < 128)) || : >"$WORK/time-up"
	)
}

# Returns when the target or the tracer has ended, the time is up, or the user has had enough.
watch_target() {
	local ticks=0
	while ! $INTERRUPTED && [[ ! -e $WORK/time-up ]] && is_running "$PID" && is_running "$TRACER_PID"; do
		warn_of_children $((ticks++ % 20 == 0))
		pause
	done
}

run_session() {
	local status=0
	[[ -n $PID ]] || check_command
	choose_tracer
	find_library
	check_release
	check_provider
	check_privilege
	[[ $TRACER != bpftrace ]] || prepare_bpftrace
	open_report

	WORK=$(mktemp -d "${TMPDIR:-/tmp}/probesmith-example.XXXXXX")
	trap 'rm -rf -- "$WORK"' EXIT
	mkfifo "$WORK/idle"
	exec {IDLE}<>"$WORK/idle"
	catch_signals

	[[ -n $PID ]] || hold_command
	start_tracer
	if ! wait_for_flag "$WORK/attached" "$REPORT_PID"; then
		kill -TERM "$TRACER_PID" 2>/dev/null || true
		reap "$MESSAGES_PID" || true
		die "$TRACER did not attach${COMMAND[0]:+, so the command was not run}"
	fi
	say "$TRACER attached to process $PID; Ctrl-C ends" || true
	[[ -z $DURATION ]] || start_timer
	((${#COMMAND[@]} == 0)) || release_command

	watch_target
	((${#COMMAND[@]} == 0)) || collect_command
	if ! is_running "$TRACER_PID" && is_running "$PID"; then
		say "$TRACER ended before its target did, so the report is incomplete"
		status=1
	fi
	if ! finish_tracer; then
		say "the report is incomplete: $TRACER failed or lost events, or its output could not be written"
		status=1
	fi
	((${#COMMAND[@]} == 0)) || end_as_command "$status"
	! $AT_RISK || is_running "$PID" || say "process $PID has ended, and the probes may have crashed it"
	return "$status"
}
