# shellcheck shell=bash
# From a tracer's output to the report: the same rows under every tracer, and nothing that a
# terminal would obey.

declare -A WARNED=() SYSCALL_NAMES=()

warn_once() {
	[[ -n ${WARNED[$1]-} ]] || say "$@"
	WARNED[$1]=1
}

# The C library's headers name the numbers that bpftrace prints. With no compiler they stay numbers.
load_syscall_names() {
	local name number
	while read -r _ name number; do
		[[ $name != __NR_* ]] || SYSCALL_NAMES[$number]=${name#__NR_}
	done < <(cc -E -dM -include sys/syscall.h -x c /dev/null 2>/dev/null)
}

# bpftrace 0.17 prints a map only as "@map[key, key]: value", so each script's comment gives the
# format of its rows. Sets KEY_COUNT, and LAST_STRING, the key that may itself hold a comma.
read_row_format() {
	local rest
	ROW_FORMAT=$(job_header "$JOB" 'Rows of probesmith example: \(.*\)')
	KEY_COUNT=-1 LAST_STRING=0 rest=$ROW_FORMAT
	while [[ $rest =~ %[-0-9]*([dus])(.*) ]]; do
		((++KEY_COUNT)) || true
		[[ ${BASH_REMATCH[1]} != s ]] || LAST_STRING=$KEY_COUNT
		rest=${BASH_REMATCH[2]}
	done
}

# print_row VALUE KEYS
print_row() {
	local rest=$2 before=() after=() i key
	for ((i = 1; i < LAST_STRING; i++)); do
		before+=("${rest%%, *}")
		rest=${rest#*, }
	done
	for ((i = KEY_COUNT; i > LAST_STRING; i--)); do
		after=("${rest##*, }" "${after[@]}")
		rest=${rest%, *}
	done
	[[ $JOB != syscalls ]] || before[0]=${SYSCALL_NAMES[${before[0]}]-${before[0]}}
	for key in "${before[@]}" "$rest"; do
		((${#key} < STRING_SIZE - 1)) ||
			warn_once "bpftrace cut some names at $((STRING_SIZE - 1)) bytes; rows that differ only after that are merged"
	done
	# shellcheck disable=SC2059 # The format is the script's.
	printf "$ROW_FORMAT\n" "$1" "${before[@]}" "$rest" "${after[@]}"
}

print_bpftrace_line() {
	if [[ -n $ROW_FORMAT && $1 =~ ^@[a-z_]+\[(.*)\]:\ ([0-9]+)$ ]]; then
		print_row "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
	elif [[ $1 =~ ^@us\[(.*)\]:\ $ ]]; then
		printf '%s\n' "${BASH_REMATCH[1]/, /::}"
	elif [[ $1 == *'WARNING: Failed to map_update_elem'* ]]; then
		warn_once "a bpftrace map is full, so the figures are not exact" \
			"Run again with a BPFTRACE_MAP_KEYS_MAX above $MAP_SIZE."
		# Two lines of the script's source follow.
		read -r && read -r
	elif [[ -n $1 ]]; then
		printf '%s\n' "$1"
	fi
}

# format_report FLAG: copy the tracer's output, and create FLAG when its probes are live. Every
# script prints the same first line, which its tracer hands over only after it has attached.
format_report() {
	local LC_ALL=C line
	read_row_format
	[[ $JOB/$TRACER != syscalls/bpftrace ]] || load_syscall_names
	while IFS= read -r line || [[ -n $line ]]; do
		line=${line//[[:cntrl:]]/?}
		line=${line//$'\xc2'[$'\x80'-$'\x9f']/?}
		if [[ $line == 'Tracing; Ctrl-C ends.' ]]; then
			: >"$1"
		elif [[ $TRACER == bpftrace ]]; then
			print_bpftrace_line "$line"
		elif [[ -n $line ]]; then
			printf '%s\n' "$line"
		fi
	done
}

# The tracer's own messages, less one that bpftrace prints in containers and that means nothing.
pass_messages() {
	local LC_ALL=C line
	while IFS= read -r line || [[ -n $line ]]; do
		[[ $line == *"couldn't set RLIMIT_MEMLOCK"* ]] || printf '%s\n' "${line//[[:cntrl:]]/?}"
	done
}
