# shellcheck shell=bash
# probesmith doctor

load lib/options lib/deps lib/dtrace lib/debian

usage() {
	cat <<'END'
Usage: probesmith doctor [--dtrace PROGRAM]

Say whether this machine can build and trace, and what to install if not.
The status is 1 if Perl or Ruby cannot be built; what tracing lacks is only reported.
END
}

# row TOPIC TEXT: continuation lines line up under the first.
row() {
	printf '%-10s %s\n' "$1" "${2//probesmith: /}" | sed '2,$s/^[[:blank:]]*/           /' | printable
}

# check TOPIC GOOD-NEWS COMMAND...
check() {
	local output
	if output=$("${@:3}" 2>&1); then
		row "$1" "ok: $2"
	else
		row "$1" "$output"
		STATUS=1
	fi
}

check_home() {
	local folder remedy='Set PROBESMITH_HOME to another folder.'
	for folder in "$INSTALLS_DIR" "$TREES_DIR"; do
		require_buildable_path 'the folder' "$folder" "$remedy"
		require_creatable "$folder" "$remedy"
	done
}

# capability_remedy NAME BIT
capability_remedy() {
	if ((EUID != 0)) && has_capability Bnd "$2"; then
		echo "root (CAP_$1)"
	else
		echo "CAP_$1, which even root lacks here: start the container with --cap-add $1"
	fi
}

# Both the meter's -p and stack go through /proc/PID/mem, which takes the right to ptrace the process.
attach_rights() {
	local scope yama=/proc/sys/kernel/yama/ptrace_scope
	scope=$(cat "$yama" 2>/dev/null) || scope=0
	if [[ $scope == 3 ]]; then
		echo 'are forbidden even to root until the next boot, since kernel.yama.ptrace_scope is 3'
	elif has_capability Eff 19; then
		echo 'work on any process'
	elif [[ $scope == 0 ]]; then
		echo "work on this user's own processes"
		echo "another user's, or one that gave up privileges, needs $(capability_remedy SYS_PTRACE 19)"
	else
		echo "are kept from this user's other processes, since kernel.yama.ptrace_scope is $scope"
		echo "they need $(capability_remedy SYS_PTRACE 19)"
	fi
}

report_tracing() {
	local users='flow, faults, example, --binary, --global and --via probes'
	if [[ $OSTYPE == linux* ]]; then
		row tracing "ok: calls and cache with -- COMMAND need no privilege, on a build of ours
			nor do churn and memory"
		row attaching "calls -p, cache -p and stack $(attach_rights)
			the same holds for -p with profile, latency, memory and churn"
	fi
	if may_trace; then
		row probes "ok: this user may set probes, for $users"
	else
		row probes "$users need $(capability_remedy SYS_ADMIN 21)
			without that, verify checks only that the probes are present"
	fi
}

report_tracers() {
	local tracer found=() program
	for tracer in bpftrace stap; do ! have "$tracer" || found+=("$tracer"); done
	! program=$(real_dtrace) || found+=("$program")
	row tracers "${found[*]:-none for the example scripts; install bpftrace}"
}

main() {
	local mirror
	clean_environment
	case $#:${1-} in
	0:) ;;
	1:--dtrace=?*) DTRACE_OPTION=${1#*=} ;;
	2:--dtrace) DTRACE_OPTION=$2 ;;
	*) usage_error 'doctor takes only --dtrace PROGRAM' ;;
	esac
	STATUS=0
	choose_dtrace "$DTRACE_OPTION"
	SCRATCH=$(mktemp -d)
	trap 'remove_tree "$SCRATCH"' EXIT

	check home "$DATA_HOME" check_home
	check perl 'can be built' check_dependencies all perl xz
	check ruby 'can be built' check_dependencies all ruby xz
	if [[ -n $DTRACE ]] && have "${COMPILER[0]}"; then
		check dtrace "$(describe_dtrace)" try_dtrace "$SCRATCH"
	fi
	if mirror=$(debian_mirror); then
		row sources "Debian's archive at $(hide_passwords <<<"$mirror"), then upstream's site"
	else
		row sources "upstream's site"
	fi
	report_tracing
	report_tracers
	return "$STATUS"
}
