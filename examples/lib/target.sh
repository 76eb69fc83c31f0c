# shellcheck shell=bash disable=SC2034 # The files beside this one use its variables.
# The traced process: which file holds its probes, and how a command waits for the tracer.

probes() {
	"${PROBESMITH_BIN:-probesmith}" probes "$@"
}

# read_stat PID: sets STAT to the fields of /proc/PID/stat that follow the name, the state first.
read_stat() {
	local text=''
	{ read -r -d '' text <"/proc/$1/stat"; } 2>/dev/null || true
	# shellcheck disable=SC2206 # They are numbers.
	STAT=(${text##*) })
}

# A process that has exited but has not been waited for counts as gone, once all its threads have.
is_running() {
	if [[ -d /proc/self/fdinfo ]]; then
		read_stat "$1"
		((${#STAT[@]})) && [[ ${STAT[0]} != Z || ${STAT[17]} -gt 1 ]]
	else
		kill -0 "$1" 2>/dev/null
	fi
}

is_busy() {
	read_stat "$1"
	[[ ${STAT[0]-} == [RD] ]]
}

# Sets CHILDREN, with no subshell: one that dies of a SIGHUP to the group sends it to every job again.
find_children() {
	local process
	for process in /proc/[0-9]*; do
		read_stat "${process#/proc/}"
		[[ ${STAT[1]-} != "$PID" ]] || CHILDREN+=("${process#/proc/}")
	done
}

# warn_of_children SEARCH: looks through every process only if SEARCH is 1.
#
# A tracer attaches to one process, or to every process on the machine that runs the interpreter.
# The second would slow strangers down, so children are left out, and the user is told once.
warn_of_children() {
	local CHILDREN=()
	[[ -z ${WARNED_OF_CHILDREN-} && -d /proc/self/fdinfo ]] || return 0
	(($1 == 0)) || find_children
	# A child that came and went since the last look has added to its parent's count of faults.
	read_stat "$PID"
	: "${CHILD_FAULTS:=${STAT[8]-}}"
	((${#CHILDREN[@]})) || [[ ${STAT[8]-$CHILD_FAULTS} != "$CHILD_FAULTS" ]] || return 0

	WARNED_OF_CHILDREN=1
	((${#CHILDREN[@]} <= 8)) || CHILDREN=("${CHILDREN[@]:0:8}" ...)
	say "the report leaves out the children of process $PID${CHILDREN[0]:+ (${CHILDREN[*]})}: an example traces one process" \
		"Give a worker's own id to -p, or use 'probesmith calls', which follows children." || true
}

# first_interpreter WORD...: the path of the first word that names a perl or a ruby.
first_interpreter() {
	local word
	for word; do
		[[ ${word##*/} =~ ^(mini)?(perl|ruby)[0-9.]*$ ]] && type -P -- "$word" && return
	done
	return 1
}

# The interpreter that COMMAND will become: the program itself or the one on its #! line, else one
# that a wrapper such as env is given, else the one in PATH.
command_interpreter() {
	local program line='' shebang=()
	program=$(type -P -- "${COMMAND[0]}")
	IFS= read -r -n 256 line <"$program" || true
	[[ $line != '#!'* ]] || IFS=$' \t\r' read -r -a shebang <<<"${line:2}"
	first_interpreter "$program" "${shebang[@]}" "${COMMAND[@]:1}" "$LANGUAGE_OF_JOB" ||
		die "cannot tell which ${LANGUAGE_OF_JOB:-interpreter} '${COMMAND[0]}' will run" 'Name it with --interpreter.'
}

# settle_language PROVIDER
settle_language() {
	[[ -z $LANGUAGE_OF_JOB ]] || return 0
	[[ -n $1 ]] || die "cannot tell whether the target runs Perl or Ruby" "Ask for $JOB.perl or $JOB.ruby."
	JOB+=.$1 LANGUAGE_OF_JOB=$1
}

# Sets LIBRARY, and PROBES to its list of probes. Where DTrace is native it finds the probes by
# itself, and both stay empty. A JOB for both languages becomes the one for the target's.
find_library() {
	local provider
	LIBRARY='' PROBES='' LANGUAGE_OF_JOB=''
	is_for_both "$JOB" || LANGUAGE_OF_JOB=$(job_language "$JOB")
	if [[ $OSTYPE != linux* ]]; then
		settle_language ''
		return
	fi

	if [[ -n $PID ]]; then
		LIBRARY=$(probes --library -p "$PID") || exit 1
	else
		[[ -n $INTERPRETER ]] || INTERPRETER=$(command_interpreter) || exit 1
		LIBRARY=$(probes --library "$INTERPRETER") || exit 1
	fi
	PROBES=$(probes "$LIBRARY" 2>/dev/null) || true
	provider=$(awk 'NR == 2 { print $1 }' <<<"$PROBES")
	settle_language "$provider"
	[[ ${provider:-$LANGUAGE_OF_JOB} == "$LANGUAGE_OF_JOB" ]] ||
		die "$JOB is a job for ${LANGUAGE_OF_JOB^}, but the target runs ${provider^}" \
			"'probesmith example' lists the jobs of each language."
}

lacks_probe() {
	[[ -n $PROBES ]] && ! awk -v name="$1" '$2 == name { found = 1 } END { exit !found }' <<<"$PROBES"
}

# Refuses a job whose probes only later releases and builds have.
check_release() {
	local release probe
	release=$(job_header "$JOB" 'It needs \(.*\) or later\.')
	[[ -n $release ]] || return 0
	while read -r probe; do
		! lacks_probe "${probe//__/-}" ||
			die "$LIBRARY has no ${probe//__/-} probe" \
				"${JOB%.*} needs $release or later, built by this probesmith: 'probesmith build $LANGUAGE_OF_JOB'."
	done < <(sed -n 's/^usdt:.*:\([a-z_]*\),\{0,1\}$/\1/p' "$(job_script "$JOB" bpftrace)")
}

# Sets AT_RISK if the job arms upstream's probes for calls, which can crash a process.
check_provider() {
	local ours=xs-entry danger
	AT_RISK=false
	[[ $LANGUAGE_OF_JOB == perl ]] || ours=inline-cache-miss
	if [[ $JOB == dies ]] && lacks_probe exception && ! lacks_probe die; then
		say "$LIBRARY has no exception probe, so every rethrow counts, at its own line" \
			"'probesmith build perl' makes a Perl that has it."
		RENAME_PROBE='s/:exception$/:die/; s/mark("exception")/mark("die")/'
	fi
	lacks_probe "$ours" && grep -Eq '^usdt:.*:(sub|c?method)__(entry|return)' "$(job_script "$JOB" bpftrace)" ||
		return 0

	AT_RISK=true
	danger="$LIBRARY has only upstream's probes for calls, which can crash the process"
	[[ -z $PID ]] || $FORCE ||
		die "$danger" "Use 'probesmith build $LANGUAGE_OF_JOB', or --force to risk it."
	say "$danger" "'probesmith build $LANGUAGE_OF_JOB' makes a ${LANGUAGE_OF_JOB^} that is safe to trace."
}

# exec_holder FLAG: create FLAG, wait for a line on descriptor 9, then become COMMAND.
#
# A tracer attaches by pid only to files that the process has mapped, and bpftrace 0.17's own -c
# tries before the loader has run. So the holder maps the interpreter's file without running any of
# it; probes belong to the file and the pid, and are live from COMMAND's first instruction. An
# executable cannot be preloaded, so a static interpreter does its own waiting.
# shellcheck disable=SC2016 # The dollars belong to sh, perl and ruby.
exec_holder() {
	local wait=': >"$1"; shift; read -r go <&9 || exit 1; exec 9<&-'
	if [[ -z $LIBRARY ]]; then
		exec sh -c "$wait"'; exec "$@"' sh "$1" "${COMMAND[@]}"
	elif [[ ${LIBRARY##*/} == *.so* ]]; then
		# LD_PRELOAD cannot hold a space or a colon, so the library goes by descriptor.
		LD_PRELOAD=/proc/self/fd/7${LD_PRELOAD:+:$LD_PRELOAD} exec sh -c "$wait"' 7<&-
			case $LD_PRELOAD in *:*) LD_PRELOAD=${LD_PRELOAD#*:} ;; *) unset LD_PRELOAD ;; esac
			exec "$@"' sh "$1" "${COMMAND[@]}" 7<"$LIBRARY"
	elif [[ $LANGUAGE_OF_JOB == perl ]]; then
		exec "$LIBRARY" -e 'open my $flag, ">", shift; open my $go, "<&=", 9; <$go> or exit 1;
			close $go; exec { $ARGV[0] } @ARGV; die "$ARGV[0]: $!\n"' -- "$1" "${COMMAND[@]}"
	else
		exec "$LIBRARY" --disable=gems,rubyopt -e 'File.write(ARGV.shift, "")
			IO.open(9, &:gets) or exit 1; exec([ARGV[0], ARGV.shift], *ARGV)' -- "$1" "${COMMAND[@]}"
	fi
}
