# shellcheck shell=bash disable=SC2034 # The files beside this one use its variables.
# A traced command gets each signal once, and the launcher ends as the command does.

SIGNALS=(HUP INT QUIT TERM USR1 USR2 ALRM)
INTERRUPTED=false RELEASED=false
declare -A CAUGHT=()

check_command() {
	local program
	program=$(type -P -- "${COMMAND[0]}") || true
	[[ ! -f $program || ! -x $program ]] || return 0
	if [[ -n $program || (${COMMAND[0]} == */* && -e ${COMMAND[0]}) ]]; then
		say "cannot run '${COMMAND[0]}': it is not an executable file"
		exit 126
	fi
	say "cannot run '${COMMAND[0]}': there is no such program"
	exit 127
}

# A signal to the process group reaches the command by itself, and one to the launcher alone has to
# be passed on. A shell cannot tell which it has had, so it asks this other member of the group.
# shellcheck disable=SC2064 # Each trap names its own signal.
witness() {
	local signal seen=' '
	for signal in "${SIGNALS[@]}"; do
		trap "seen+='$signal '" "$signal"
	done
	echo ready
	while read -r signal; do
		if [[ $seen == *" $signal "* ]]; then echo group; else echo launcher; fi
		seen=${seen// $signal / }
	done
}

# A trap only takes note: a read inside it would cancel the time limit of the one it interrupts.
catch_signals() {
	local signal
	for signal in "${SIGNALS[@]}"; do
		# shellcheck disable=SC2064
		trap "CAUGHT[$signal]=1" "$signal"
	done
}

# Before the command runs, or with none, any signal ends the tracing.
handle_signals() {
	local signal receiver
	for signal in "${!CAUGHT[@]}"; do
		unset "CAUGHT[$signal]"
		if ! $RELEASED; then
			INTERRUPTED=true
		elif is_running "$PID"; then
			echo "$signal" >&"${WITNESS[1]}"
			read -r receiver <&"${WITNESS[0]}"
			[[ $receiver == group ]] || kill -s "$signal" "$PID" 2>/dev/null || true
		fi
	done
}

# Sets PID. The command starts when a line is written to descriptor 8, and never if that closes.
hold_command() {
	mkfifo "$WORK/go"
	exec 8<>"$WORK/go"
	# A background job would lose standard input and ignore Ctrl-C.
	(
		trap - INT QUIT
		exec_holder "$WORK/held"
	) <&0 9<"$WORK/go" 8>&- 3>&- {IDLE}>&- &
	PID=$!
	wait_for_flag "$WORK/held" "$PID" || die "could not start '${COMMAND[0]}'"
}

release_command() {
	coproc WITNESS { witness; } 2>/dev/null 3>&- 8>&-
	read -r _ <&"${WITNESS[0]}"
	RELEASED=true CHILD_FAULTS=0
	echo >&8
}

# Sets COMMAND_STATUS and COMMAND_SIGNAL, if the command has ended. wait gives 130 for Ctrl-C and
# for "exit 130" alike; only the list of jobs tells them apart, and only until then.
collect_command() {
	local LC_ALL=C
	[[ -z ${COMMAND_STATUS-} ]] && ! kill -0 "$PID" || return 0
	jobs -l >"$WORK/jobs"
	COMMAND_STATUS=0 COMMAND_SIGNAL=''
	wait "$PID" || COMMAND_STATUS=$?
	((COMMAND_STATUS <= 128)) || [[ $(<"$WORK/jobs") == *" $PID Exit "* ]] ||
		COMMAND_SIGNAL=$((COMMAND_STATUS - 128))
} 2>/dev/null

# end_as_command STATUS: exit with the command's status, or with STATUS if that is 0. A shell leaves
# its loop only if its child dies of the Ctrl-C, so a death by a signal is repeated.
end_as_command() {
	until collect_command && [[ -n ${COMMAND_STATUS-} ]]; do
		pause
	done
	[[ -n $COMMAND_SIGNAL ]] || exit $((COMMAND_STATUS ? COMMAND_STATUS : $1))

	say "process $PID was killed by SIG$(kill -l "$COMMAND_SIGNAL")"
	rm -rf -- "$WORK"
	ulimit -c 0
	# bash itself ignores SIGQUIT.
	exec sh -c "kill -$COMMAND_SIGNAL \$\$; exit $COMMAND_STATUS"
}
