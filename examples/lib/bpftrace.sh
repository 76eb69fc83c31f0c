# shellcheck shell=bash
# What differs among the releases of bpftrace: its options, its variables, and how it tells of a loss.

# bpftrace_since MINOR: whether it is release 0.MINOR or later.
bpftrace_since() {
	((BPFTRACE_RELEASE >= $1))
}

# Sets BPFTRACE_RELEASE, and the two limits with the names that this release has for them. The user may
# have set either name.
prepare_bpftrace() {
	local version
	version=$("$TRACER_PROGRAM" --version 2>&1) || true
	[[ $version =~ bpftrace\ v?([0-9]+)\.([0-9]+) ]] ||
		die "cannot tell which release $TRACER_PROGRAM is" "Its --version says: $version" \
			'Install it again, or choose another tracer with --tracer.'
	BPFTRACE_RELEASE=$((10#${BASH_REMATCH[1]} * 1000 + 10#${BASH_REMATCH[2]}))

	STRING_VARIABLE=BPFTRACE_STRLEN MAP_VARIABLE=BPFTRACE_MAP_KEYS_MAX
	! bpftrace_since 20 || STRING_VARIABLE=BPFTRACE_MAX_STRLEN MAP_VARIABLE=BPFTRACE_MAX_MAP_KEYS
	STRING_SIZE=$(job_header "$JOB" 'Usage: BPFTRACE_STRLEN=\([0-9]*\) .*')
	STRING_SIZE=${BPFTRACE_MAX_STRLEN:-${BPFTRACE_STRLEN:-${STRING_SIZE:-64}}}
	MAP_SIZE=${BPFTRACE_MAX_MAP_KEYS:-${BPFTRACE_MAP_KEYS_MAX:-32768}}
	[[ $STRING_SIZE =~ ^[1-9][0-9]{0,8}$ ]] || die "$STRING_VARIABLE takes a number of bytes, not '$STRING_SIZE'"
	[[ $MAP_SIZE =~ ^[1-9][0-9]{0,8}$ ]] || die "$MAP_VARIABLE takes a number of keys, not '$MAP_SIZE'"
}

# exec_bpftrace SCRIPT [ARGUMENT]
exec_bpftrace() {
	local words=("$TRACER_PROGRAM" -B line) path=$LIBRARY
	# From 0.23 a full map is reported unasked, and -k adds every lookup of a key that is not there.
	bpftrace_since 23 || words+=(-k)
	if bpftrace_since 24; then
		# Given the plain path, 0.27 attaches under this one as well, and counts everything twice.
		[[ $path == /proc/* ]] || path=/proc/$PID/root$path
		# It also overlooks events that are lost on the last processor, so the script counts its lines.
		sed -i '/^usdt:/,/^}/s/printf(".*\\n"/@lines = count(); &/' "$1"
	fi
	words+=(-p "$PID" "$1" "$path")
	# A script's second parameter is its own argument if it takes one, else the pid.
	! grep -q '[$]2' "$1" || words+=("${2-$PID}")

	# The kernel reports lost events only with the next event on the same processor, and bpftrace
	# can overlook a signal until its next event. These empty events see to both.
	echo 'profile:hz:20 { printf(""); }' >>"$1"

	unset BPFTRACE_{STRLEN,MAX_STRLEN,MAP_KEYS_MAX,MAX_MAP_KEYS}
	export "$STRING_VARIABLE=$STRING_SIZE" "$MAP_VARIABLE=$MAP_SIZE"
	export BPFTRACE_STR_TRUNC_TRAILER='' BPFTRACE_COLOR=never
	export BPFTRACE_PERF_RB_PAGES=${BPFTRACE_PERF_RB_PAGES:-1024}

	# Containers seldom mount tracefs, which bpftrace needs. This mount ends with bpftrace.
	if [[ ! -d /sys/kernel/tracing/events ]] && unshare --mount true 2>/dev/null; then
		exec "${TETHER[@]}" unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing; exec "$@"' sh "${words[@]}"
	fi
	exec "${TETHER[@]}" "${words[@]}"
}

# check_attached COUNT: until 0.24, bpftrace passes over a probe that it cannot find, and would report zeros.
check_attached() {
	(($1 < $(grep -cE '^(BEGIN|END|[a-z]+:)' "$WORK/$JOB.bt"))) || return 0
	say "bpftrace cannot find every probe of $JOB in $LIBRARY" \
		"If 'probesmith probes -p $PID' lists them, the file may have been replaced since the process started." \
		"Restart the process then, or use probesmith's own commands, such as 'probesmith calls'."
	return 1
}

lose_events() {
	lose 'bpftrace lost events, which came faster than it could print them' \
		"Run again with a larger BPFTRACE_PERF_RB_PAGES (a power of two), or use 'probesmith flow'."
}

# judge_bpftrace_warning TEXT: of a script that is running. Deleting a key that is not there does no harm.
judge_bpftrace_warning() {
	case $1 in
	'Map full'* | 'Failed to map_update_elem'*)
		lose 'a bpftrace map is full, so the figures are not exact' "Run again with a $MAP_VARIABLE above $MAP_SIZE."
		;;
	"Can't delete map element"* | 'Failed to map_delete_elem'* | 'expanded from') ;;
	*) lose "bpftrace: $1" ;;
	esac
}

# From 0.24 bpftrace begins with pages of warnings, on its own library and on syntax that older releases
# need. They are dropped once it has attached. If it never does, they are shown only for lack of an error.
skip_bpftrace_preamble() {
	local line lines=() errors=() in_error=false
	while IFS= read -r line || [[ -n $line ]]; do
		[[ $line != Attached\ [0-9]*\ probe* ]] || return 0
		[[ ! $line =~ (^|: )WARNING:\  ]] || in_error=false
		[[ ! $line =~ (^|: )ERROR:\  ]] || in_error=true
		lines+=("$line")
		! $in_error || errors+=("$line")
	done
	((${#errors[@]} == 0)) || lines=("${errors[@]}")
	((${#lines[@]} == 0)) || printf '%s\n' "${lines[@]//[[:cntrl:]]/?}"
	return 1
}

# As pass_messages. The message on RLIMIT_MEMLOCK comes in containers, and means nothing.
pass_bpftrace_messages() {
	local LC_ALL=C line quoting=false
	! bpftrace_since 24 || skip_bpftrace_preamble || return
	while IFS= read -r line || [[ -n $line ]]; do
		line=${line//[[:cntrl:]]/?}
		if [[ -z $line || $line == *"couldn't set RLIMIT_MEMLOCK"* ]]; then
			continue
		elif [[ $line =~ ^(Lost\ [0-9]+\ events|WARNING:\ Total\ lost\ event) ]]; then
			# From 0.24 the reader of the report knows of the loss too, and says so.
			if bpftrace_since 24; then LOST=true; else lose_events; fi
		elif [[ $line == "$WORK/"*': WARNING: '* ]]; then
			judge_bpftrace_warning "${line#*: WARNING: }"
			quoting=true
		elif $quoting; then
			[[ ! $line =~ ^\ *~+$ ]] || quoting=false
		else
			printf '%s\n' "$line"
		fi
	done
	! $LOST
}
