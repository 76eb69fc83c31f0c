# shellcheck shell=bash
# From a tracer's output to the report: the same rows under every tracer, and nothing that a
# terminal would obey.

declare -A WARNED=() SYSCALL_NAMES=()
LINES_READ=0

warn_once() {
	[[ -n ${WARNED[$1]-} ]] || say "$@"
	WARNED[$1]=1
}

# lose LINE [DETAIL...]: say why the report is incomplete. The reader that called this will fail.
LOST=false
lose() {
	LOST=true
	warn_once "$@"
}

# The C library's headers name the numbers that bpftrace prints. With no compiler they stay numbers.
load_syscall_names() {
	local name number
	while read -r _ name number; do
		[[ $name != __NR_* ]] || SYSCALL_NAMES[$number]=${name#__NR_}
	done < <(cc -E -dM -include sys/syscall.h -x c /dev/null 2>/dev/null)
}

# bpftrace prints a map only as "@map[key, key]: value", so each script's comment gives the
# format of its rows. Sets KEY_COUNT, KEY_TYPES, and LAST_STRING, the key that may hold any comma.
read_row_format() {
	local rest
	ROW_FORMAT=$(job_header "$JOB" 'Rows of probesmith example: \(.*\)')
	KEY_COUNT=-1 LAST_STRING=0 rest=$ROW_FORMAT
	while [[ $rest =~ %[-0-9]*([dus])(.*) ]]; do
		((++KEY_COUNT)) || true
		KEY_TYPES[KEY_COUNT]=${BASH_REMATCH[1]}
		[[ ${BASH_REMATCH[1]} != s ]] || LAST_STRING=$KEY_COUNT
		rest=${BASH_REMATCH[2]}
	done
}

# print_row VALUE KEYS
print_row() {
	local rest=$2 before=() after=() i key
	for ((i = 1; i < LAST_STRING; i++)); do
		key=${rest%%, *}
		[[ ${KEY_TYPES[i + 1]} == s ]] || key=${rest%%, [0-9]*}
		before+=("$key")
		rest=${rest:${#key}+2}
	done
	for ((i = KEY_COUNT; i > LAST_STRING; i--)); do
		after=("${rest##*, }" "${after[@]}")
		rest=${rest%, *}
	done
	[[ $JOB != syscalls ]] || before[0]=${SYSCALL_NAMES[${before[0]}]-${before[0]}}
	# Later releases keep one byte more than earlier ones, which count the NUL in the size.
	for key in "${before[@]}" "$rest"; do
		((${#key} < STRING_SIZE - 1)) ||
			warn_once "bpftrace cut some names at ${#key} bytes; rows that differ only after that are merged"
	done
	# shellcheck disable=SC2059 # The format is the script's.
	printf "$ROW_FORMAT\n" "$1" "${before[@]}" "$rest" "${after[@]}"
}

print_bpftrace_line() {
	if [[ -n $ROW_FORMAT && $1 =~ ^@[a-z_]+\[(.*)\]:\ (-?[0-9]+)$ ]]; then
		print_row "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
	elif [[ $JOB == method-latency && $1 =~ ^@us\[(.*),\ ([#.]),\ (.*)\]:\ ?$ ]]; then
		printf '%s%s%s\n' "${BASH_REMATCH[@]:1}"
	elif [[ $1 =~ ^@us\[(.*)\]:\ ?$ ]]; then
		printf '%s\n' "${BASH_REMATCH[1]/, /::}"
	elif [[ $1 =~ ^Lost\ [0-9]+\ events$ ]]; then
		lose_events
		printf '%s\n' "$1"
	elif [[ $1 =~ ^@lines:\ ([0-9]+)$ ]]; then
		((LINES_READ >= 10#${BASH_REMATCH[1]})) || lose_events
	elif [[ $1 == "$WORK/"*': WARNING: '* ]]; then
		judge_bpftrace_warning "${1#*: WARNING: }"
		# Until 0.24 these come among the rows, each with a line of the script and its underlining.
		read -r
		[[ $REPLY != 'Additional Info'* ]] || read -r
		read -r
	elif [[ -n $1 ]]; then
		[[ $1 == @* ]] || ((++LINES_READ))
		printf '%s\n' "$1"
	fi
}

# format_report FLAG: copy the tracer's output, and create FLAG when its probes are live. Every
# script prints the same first line, which its tracer hands over only after it has attached.
format_report() {
	local LC_ALL=C line more
	read_row_format
	[[ $JOB/$TRACER != syscalls/bpftrace ]] || load_syscall_names
	while IFS= read -r line || [[ -n $line ]]; do
		# A key may hold line breaks.
		while [[ $TRACER == bpftrace && $line == @*\[* && ! $line =~ \]:(\ -?[0-9]*)?$ ]] && IFS= read -r more; do
			line+=$'\n'$more
		done
		line=${line//[[:cntrl:]]/?}
		line=${line//$'\xc2'[$'\x80'-$'\x9f']/?}
		if [[ $line == 'Tracing; Ctrl-C ends.' ]]; then
			: >"$1"
		elif [[ $TRACER == bpftrace && ! -e $1 && $line =~ ^Attaching\ ([0-9]+)\ probe ]]; then
			check_attached "${BASH_REMATCH[1]}" || return
		elif [[ $TRACER == bpftrace ]]; then
			print_bpftrace_line "$line"
		elif [[ -n $line ]]; then
			printf '%s\n' "$line"
		fi
	done
	! $LOST
}

# The tracer's own messages. Fails if one tells of a loss, since the tracer itself exits with 0.
pass_messages() {
	local LC_ALL=C line
	local losses='[0-9] ([a-z]+ )*drops?( |$)|error on enabled probe|skipped probes: [1-9]|transport failures'
	while IFS= read -r line || [[ -n $line ]]; do
		printf '%s\n' "${line//[[:cntrl:]]/?}"
		[[ ! $line =~ $losses ]] || LOST=true
	done
	! $LOST
}
