# shellcheck shell=bash
# The traced process: which file holds its probes, and how a command waits for the tracer.

probes() {
	"${PROBESMITH_BIN:-probesmith}" probes "$@"
}

# A process that has exited but has not been waited for counts as gone.
is_running() {
	local state
	if [[ -d /proc/self/fdinfo ]]; then
		{ read -r -d '' state <"/proc/$1/stat"; } 2>/dev/null || true
		[[ -n ${state-} && ${state##*) } != Z* ]]
	else
		kill -0 "$1" 2>/dev/null
	fi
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
		die "cannot tell which $LANGUAGE_OF_JOB '${COMMAND[0]}' will run" 'Name it with --interpreter.'
}

# Sets LIBRARY. Where DTrace is native it finds the probes by itself, and LIBRARY stays empty.
find_library() {
	local provider
	LIBRARY=''
	LANGUAGE_OF_JOB=$(job_language "$JOB")
	if [[ -z $PID ]] && ! [[ -x $(type -P -- "${COMMAND[0]}") ]]; then
		die "cannot run '${COMMAND[0]}': there is no such program"
	fi
	[[ $OSTYPE == linux* ]] || return 0

	if [[ -n $PID ]]; then
		LIBRARY=$(probes --library -p "$PID") || exit 1
	else
		[[ -n $INTERPRETER ]] || INTERPRETER=$(command_interpreter) || exit 1
		LIBRARY=$(probes --library "$INTERPRETER") || exit 1
	fi
	provider=$(probes "$LIBRARY" 2>/dev/null | awk 'NR == 2 { print $1 }') || true
	[[ ${provider:-$LANGUAGE_OF_JOB} == "$LANGUAGE_OF_JOB" ]] ||
		die "$JOB is a job for ${LANGUAGE_OF_JOB^}, but the target runs ${provider^}" \
			"'probesmith example' lists the jobs of each language."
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
