# shellcheck shell=bash
# Finding a dtrace, and proving that it can build probes.

# A real DTrace reports its D version. SystemTap's shim, which only builds probes, refuses -V.
is_real_dtrace() {
	[[ $("$1" -V 2>&1 </dev/null) =~ :\ ([[:alpha:]]+\ )?D\ [0-9] ]]
}

# all_programs NAME: each one in PATH, and in /usr/sbin, where a real DTrace is.
all_programs() {
	PATH=$PATH:/usr/sbin type -aP -- "$1" | awk '!seen[$0]++' || true
}

# real_dtrace: the first one installed. Fails if there is none.
real_dtrace() {
	local program
	while IFS= read -r program; do
		! is_real_dtrace "$program" || { printf '%s\n' "$program" && return; }
	done < <(all_programs dtrace)
	return 1
}

# choose_dtrace [PROGRAM]: set DTRACE, to nothing if there is none, and DTRACE_IS_REAL. Where both kinds
# are installed the shim wins, since every Linux tracer reads its probes.
choose_dtrace() {
	local programs program folder
	if [[ -n ${1-} ]]; then
		programs=("$(type -P -- "$1" || true)")
		[[ -x ${programs[0]} ]] || die "--dtrace: '$1' is not a program that can be run" 'Give the path of a dtrace.'
	else
		mapfile -t programs < <(all_programs dtrace)
	fi

	DTRACE=${programs[0]-} DTRACE_IS_REAL=${programs[0]:+yes}
	for program in "${programs[@]}"; do
		is_real_dtrace "$program" || { DTRACE=$program DTRACE_IS_REAL='' && break; }
	done
	[[ -z $DTRACE ]] || DTRACE=$(gnu realpath -s -- "$DTRACE")

	# Oracle's DTrace keeps <sys/usdt.h> off the compiler's path, where it would clash with SystemTap's.
	if [[ -n $DTRACE_IS_REAL ]] && folder=$(pkg-config --variable=sdtincludedir dtrace_sdt 2>/dev/null); then
		export CPATH=${CPATH:+$CPATH:}$folder
	fi
}

describe_dtrace() {
	local kind="SystemTap's shim"
	[[ -z $DTRACE_IS_REAL ]] || kind='a real DTrace'
	echo "$DTRACE is $kind, and builds probes"
}

# trial_step WHAT COMMAND...
trial_step() {
	local output
	output=$("${@:2}" 2>&1) && return
	die "$DTRACE cannot build probes: $1 failed" "${output:-(it printed nothing)}" \
		"Mend it, or name another with --dtrace."
}

# try_dtrace DIRECTORY: take a small provider from its definition to a running program.
try_dtrace() (
	local options=() objects=(main.o)
	mkdir -p -- "$1" && cp -- "$KIT"/build/trial/* "$1" && cd -- "$1" || exit
	# As the interpreters do: without -xnolibs, some systems let only root run dtrace -h.
	[[ -z $DTRACE_IS_REAL ]] || options=(-xnolibs)

	trial_step 'dtrace -h' "$DTRACE" "${options[@]}" -h -s provider.d -o provider.h
	grep -qs TRIAL_SUB_ENTRY_ENABLED provider.h ||
		die "$DTRACE cannot build probes: dtrace -h made an empty header, or one with no probes" \
			"Mend it, or name another with --dtrace."
	trial_step 'compiling its header' "${COMPILER[@]}" -c main.c
	# The linker of macOS does the work of -G.
	if [[ $OSTYPE != darwin* ]]; then
		trial_step 'dtrace -G' "$DTRACE" "${options[@]}" -G -s provider.d -o provider.o main.o
		objects+=(provider.o)
	fi
	trial_step 'linking its object' "${COMPILER[@]}" -o trial "${objects[@]}"
	trial_step 'running a program with a probe' ./trial
)
