# shellcheck shell=bash
# One run: hold the command, attach the tracer, release the command, and collect the report.

INTERRUPTED=false

# wait_for_flag FLAG PID: fails if the process ends, or the user gives up, first.
wait_for_flag() {
	until [[ -e $1 ]]; do
		! $INTERRUPTED || return
		is_running "$2" || [[ -e $1 ]] || return
		sleep 0.02 || true
	done
}

# reap PID: its exit status, however many signals come first.
reap() {
	while is_running "$1"; do
		wait "$1" 2>/dev/null || true
	done
	wait "$1" 2>/dev/null
}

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

# Sets PID. The command starts when a line is written to descriptor 8, and never if that closes.
hold_command() {
	mkfifo "$WORK/go"
	exec 8<>"$WORK/go"
	# A background job would lose standard input and ignore Ctrl-C.
	(
		trap - INT QUIT
		exec_holder "$WORK/held"
	) <&0 9<"$WORK/go" 8>&- 3>&- &
	PID=$!
	wait_for_flag "$WORK/held" "$PID" || die "could not start '${COMMAND[0]}'"
}

# Sets TRACER_PID, and REPORT_PID and MESSAGES_PID, which read its output to the end.
start_tracer() {
	mkfifo "$WORK/output" "$WORK/messages"
	(
		trap '' INT TERM HUP
		format_report "$WORK/attached"
	) <"$WORK/output" >&3 8>&- &
	REPORT_PID=$!
	(
		trap '' INT TERM HUP
		pass_messages
	) <"$WORK/messages" >&2 8>&- &
	MESSAGES_PID=$!
	exec_tracer >"$WORK/output" 2>"$WORK/messages" 3>&- 8>&- &
	TRACER_PID=$!
}

# A tracer ends by itself once its target has gone, so that case gets time before the signal.
# bpftrace can miss a signal, so it gets more than one.
stop_tracer() {
	local ticks=0 first=0
	$INTERRUPTED || first=20
	while is_running "$TRACER_PID"; do
		if ((ticks == first)) || { [[ $TRACER == bpftrace ]] && ((ticks > first && ticks % 60 == 0)); }; then
			kill -TERM "$TRACER_PID" 2>/dev/null || true
		fi
		sleep 0.05 || true
		((++ticks))
	done
}

# Fails if the tracer did, or if its report could not be written.
finish_tracer() {
	local status=0
	stop_tracer
	reap "$TRACER_PID" || status=$?
	reap "$REPORT_PID" || status=$?
	reap "$MESSAGES_PID" || true
	return "$status"
}

# Ctrl-C reaches a command from the terminal; other signals have to be passed on.
on_signal() {
	INTERRUPTED=true
	[[ $1 == INT || ${#COMMAND[@]} == 0 || -z $PID ]] || kill -"$1" "$PID" 2>/dev/null || true
}

run_session() {
	local status=0
	STRING_SIZE=${BPFTRACE_STRLEN:-$(job_header "$JOB" 'Usage: BPFTRACE_STRLEN=\([0-9]*\) .*')}
	STRING_SIZE=${STRING_SIZE:-64}
	choose_tracer
	find_library
	check_privilege
	open_report

	WORK=$(mktemp -d "${TMPDIR:-/tmp}/probesmith-example.XXXXXX")
	trap 'rm -rf -- "$WORK"' EXIT
	trap 'on_signal INT' INT
	trap 'on_signal TERM' TERM
	trap 'on_signal HUP' HUP

	[[ -n $PID ]] || hold_command
	start_tracer
	if ! wait_for_flag "$WORK/attached" "$REPORT_PID"; then
		finish_tracer || true
		die "$TRACER did not attach${COMMAND[0]:+, so the command was not run}"
	fi
	say "$TRACER attached to process $PID; Ctrl-C ends"
	((${#COMMAND[@]} == 0)) || echo >&8

	while ! $INTERRUPTED && is_running "$PID" && is_running "$TRACER_PID"; do
		sleep 0.1 || true
	done
	if ! finish_tracer; then
		say "$TRACER failed or its report could not be written, so the report may be incomplete"
		status=1
	fi
	((${#COMMAND[@]} == 0)) || reap "$PID" || status=$?
	return "$status"
}
