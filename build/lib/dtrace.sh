# shellcheck shell=bash
# Finding a dtrace, and proving that it can build probes.

# A real DTrace reports its D version. SystemTap's shim, which only builds probes, refuses -V.
is_real_dtrace() {
	[[ $("$1" -V 2>&1 </dev/null) =~ (Sun|Oracle)\ D\ [0-9] ]]
}

# describe_dtrace PROGRAM
describe_dtrace() {
	if is_real_dtrace "$1"; then echo 'a real DTrace'; else echo "SystemTap's shim"; fi
}

# find_dtrace [PROGRAM]: its absolute path, or nothing. Where both kinds are installed the shim
# wins, since every Linux tracer reads its probes.
find_dtrace() {
	local program real=''
	if [[ -n ${1-} ]]; then
		program=$(type -P -- "$1") || true
		[[ -x $program ]] || die "--dtrace: '$1' is not a program that can be run" 'Give the path of a dtrace.'
		gnu realpath -s -- "$program"
		return
	fi
	while IFS= read -r program; do
		if ! is_real_dtrace "$program"; then
			gnu realpath -s -- "$program"
			return
		fi
		real=${real:-$program}
	done < <(PATH=$PATH:/usr/sbin type -aP dtrace)
	[[ -z $real ]] || gnu realpath -s -- "$real"
}

# Oracle's DTrace keeps <sys/usdt.h> off the compiler's path, where it would clash with SystemTap's.
use_dtrace_headers() {
	local folder
	if is_real_dtrace "$DTRACE" && folder=$(pkg-config --variable=sdtincludedir dtrace_sdt 2>/dev/null); then
		export CPATH=${CPATH:+$CPATH:}$folder
	fi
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
	! is_real_dtrace "$DTRACE" || options=(-xnolibs)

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
