# shellcheck shell=bash
# Finding a tracer, and the command line that each one wants.

# By default SystemTap gives up on a long report, and on a process that does little but call.
STAP_OPTIONS=(-DMAXACTION=100000 -DSTP_NO_OVERLOAD)

# tracer_program TRACER: its path, or nothing.
tracer_program() {
	if [[ $1 == dtrace ]]; then real_dtrace || true; else all_programs "${1/systemtap/stap}" | sed -n 1p; fi
}

why_missing() {
	case $1 in
	bpftrace) echo 'bpftrace is not installed (Debian and Fedora: package bpftrace).' ;;
	systemtap) echo "SystemTap is not installed (Debian and Fedora: package systemtap, with the kernel's headers)." ;;
	dtrace)
		if have dtrace; then
			echo "$(type -P dtrace) is only SystemTap's shim, which builds probes and cannot trace."
		fi
		echo "DTrace is not installed (on Linux: Oracle's, in the package dtrace)."
		;;
	esac
}

# Sets TRACER, if the user did not, and TRACER_PROGRAM.
choose_tracer() {
	local candidate reasons=()
	for candidate in ${TRACER:-bpftrace dtrace systemtap}; do
		TRACER_PROGRAM=$(tracer_program "$candidate")
		if [[ -n $TRACER_PROGRAM ]]; then
			TRACER=$candidate
			return
		fi
		reasons+=("$(why_missing "$candidate")")
	done
	die "cannot run $JOB without ${TRACER:-a tracer}" "${reasons[@]}"
}

# SystemTap and a native DTrace can be granted to other users, so they speak for themselves.
check_privilege() {
	[[ $TRACER == systemtap || $OSTYPE != linux* ]] || may_trace ||
		die "$TRACER needs root (CAP_SYS_ADMIN) to set probes" 'Run the same command with sudo.'
}

# exec_dtrace SCRIPT [ARGUMENT]
exec_dtrace() {
	local options=()
	# With no library to preload, a command's probes appear only after it is released.
	[[ -n $LIBRARY || ${#COMMAND[@]} == 0 ]] || options=(-Z)
	exec "${TETHER[@]}" "$TRACER_PROGRAM" "${options[@]}" -p "$PID" -s "$@"
}

# exec_systemtap SCRIPT [ARGUMENT]
exec_systemtap() {
	exec "${TETHER[@]}" "$TRACER_PROGRAM" "${STAP_OPTIONS[@]}" -x "$PID" "$1" "$LIBRARY" "${@:2}"
}

exec_tracer() {
	local arguments=() script
	script=$(job_script "$JOB" "$TRACER")
	sed "${RENAME_PROBE-}" "$script" >"$WORK/${script##*/}"
	# A launcher that is killed must not leave its probes armed.
	TETHER=()
	! setpriv --pdeathsig TERM true 2>/dev/null || TETHER=(setpriv --pdeathsig TERM)
	! takes_limit "$JOB" || arguments=("${LIMIT:-100}")
	"exec_$TRACER" "$WORK/${script##*/}" "${arguments[@]}"
}
