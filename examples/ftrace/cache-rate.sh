#!/usr/bin/env bash
# What is the method cache hit rate of an unpatched Ruby?
#
# Usage, as root: cache-rate.sh RUBY SECONDS
#
# For kernels without BPF: it needs only ftrace's uprobe events, tracefs and binutils. It watches
# every process that runs RUBY. Ruby 3 and later give misses only. To check its counts, it first runs
# RUBY on a short program: never as root, and where there is no other file, process or network.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

GROUP=probesmith_$$
HOST_PIDS='pid:[4026531836]'
COUNTERS=(lookups misses others)
CALIBRATED='' SLEEPER='' JAIL=''
NOBODY=65534
ISOLATED=(unshare --mount --net --ipc --uts --pid --fork --kill-child)

# Each is a cache, then the functions that stand for COUNTERS. A>B is the call of B inside A.
RECIPES=(
	'inline vm_search_method_fastpath rb_vm_search_method_slowpath -'
	'inline vm_search_method vm_search_method>rb_callable_method_entry -'
	'inline - vm_search_method_slowpath0 -'
	'inline - rb_vm_search_method_slowpath -'
	'inline - vm_search_cc gccct_method_search_slowpath'
	'global rb_method_entry rb_method_entry_get_without_cache -'
)

# The calibration: as many calls on one class, on two in turn, and by __send__, as the arguments say.
WORKLOAD='class A; def m; end; end; class B; def m; end; end
one, two, sent = ARGV.map(&:to_i); a = A.new; both = [a, B.new]
i = 0; while i < one; a.m; i += 1; end
i = 0; while i < two; both[i % 2].m; i += 1; end
i = 0; while i < sent; a.__send__(:m); i += 1; end
exit!(0)'

die() {
	echo "${0##*/}: $1" >&2
	exit "${2:-1}"
}

# put TEXT FILE. It appends, since truncating uprobe_events would delete everyone's events.
put() {
	echo "$1" >>"$2" || die "cannot write '$1' to $2"
}

# Removing an instance disables its events, after which they can be deleted.
clean_up() {
	local counter status=0
	for counter in "${COUNTERS[@]}"; do
		[[ ! -d $TRACING/instances/${GROUP}_$counter ]] || rmdir "$TRACING/instances/${GROUP}_$counter" || status=1
	done
	for counter in "$TRACING/events/$GROUP"/*/; do
		[[ ! -d $counter ]] || echo "-:$GROUP/$(basename "$counter")" >>"$TRACING/uprobe_events" || status=1
	done
	((status == 0)) || die "cannot remove the events and instances named $GROUP from $TRACING"
}

finish() {
	trap '' INT TERM HUP
	[[ -z $SLEEPER ]] || kill "$SLEEPER" 2>/dev/null || true
	[[ -z $JAIL ]] || rmdir "$JAIL"
	clean_up
}

# offsets FUNCTION: in the file, which for a non-PIE executable is not the address.
offsets() {
	local address size type offset start length
	while read -r address size; do
		if [[ $1 == *'>'* ]]; then
			objdump -d --start-address="0x$address" --stop-address=$((0x$address + 0x$size)) "$FILE" |
				awk -v callee="<${1#*>}>" '$NF == callee { print $1 }' | tr -d :
		else
			echo "$address"
		fi
	done < <(awk -v name="^${1%>*}([.](isra|constprop)[.][0-9]+)*\$" '$NF ~ name { print $1, $2 }' <<<"$SYMBOLS") |
		sort -u | while read -r address; do
		readelf -lW "$FILE" | while read -r type offset start _ length _; do
			if [[ $type == LOAD ]] && ((0x$address >= start && 0x$address < start + length)); then
				printf '%#x\n' $((0x$address - start + offset))
			fi
		done
	done
}

# define FUNCTION...: an instance for each counter, and an event for each of its places.
define() {
	local counter offset
	for counter in "${COUNTERS[@]}"; do
		mkdir "$TRACING/instances/${GROUP}_$counter"
		put 0 "$TRACING/instances/${GROUP}_$counter/tracing_on"
		put 4 "$TRACING/instances/${GROUP}_$counter/buffer_size_kb"
		for offset in $(offsets "$1"); do
			put "p:$GROUP/${counter}_$offset /proc/$$/fd/3:$offset" "$TRACING/uprobe_events"
			put 1 "$TRACING/instances/${GROUP}_$counter/events/$GROUP/${counter}_$offset/enable"
		done
		shift
	done
}

# each FILE TEXT: replace the contents of that file in every instance.
each() {
	local counter
	for counter in "${COUNTERS[@]}"; do
		echo "$2" >"$TRACING/instances/${GROUP}_$counter/$1" || die "cannot write '$2' to $1"
	done
}

# Nothing reads the buffers: their statistics count every event, kept or overwritten.
count() {
	awk '/^(entries|overrun|commit overrun|dropped events):/ { sum += $NF } END { printf "%.0f\n", sum }' \
		"$TRACING/instances/${GROUP}_$1"/per_cpu/cpu*/stats
}

# measure COMMAND...: sets LOOKUPS and MISSES.
measure() {
	each trace ''
	each tracing_on 1
	"$@"
	each tracing_on 0
	LOOKUPS=$(count lookups)
	MISSES=$(($(count misses) - $(count others)))
}

# Sets FILE, and NEEDED to pairs of a file and its place in the jail. ldd runs none of the Ruby's code.
find_libraries() {
	local line loader
	loader=$(readelf -lW "$BASH" | sed -n 's/.*program interpreter: \(.*\)]$/\1/p')
	FILE=$RUBY NEEDED=("$RUBY" /ruby "$loader" "$loader")
	while IFS= read -r line; do
		[[ $line =~ ^$'\t'([^/]+)\ =\>\ (.*)\ \(0x[0-9a-f]+\)$ ]] || continue
		NEEDED+=("${BASH_REMATCH[2]}" "/libraries/${BASH_REMATCH[1]}")
		[[ ${BASH_REMATCH[1]} != libruby* ]] || FILE=${BASH_REMATCH[2]}
	done < <("${ISOLATED[@]}" ldd "$RUBY" 2>/dev/null)
}

# jailed_ruby USER ARGUMENT...: in namespaces of its own, whose root has only NEEDED, and that read-only.
jailed_ruby() {
	local i
	mount -t tmpfs -o mode=755 none "$JAIL"
	umask 022
	for ((i = 0; i < ${#NEEDED[@]}; i += 2)); do
		install -D /dev/null "$JAIL${NEEDED[i + 1]}"
		mount --bind -o ro,nosuid,nodev "${NEEDED[i]}" "$JAIL${NEEDED[i + 1]}"
	done
	mkdir "$JAIL/proc"
	mount -t proc -o ro none "$JAIL/proc"
	exec setpriv --no-new-privs env -i LD_LIBRARY_PATH=/libraries \
		"$(command -v chroot)" --userspec="+$1:+$NOBODY" --groups= "$JAIL" /ruby "${@:2}"
}

# As the Ruby's owner, or as nobody if that is root. It is counted alone, unless this is a container,
# whose pids ftrace does not know.
run_workload() {
	local user said
	user=$(stat -Lc %u "$RUBY" "$FILE" | sort -rn | sed "s/^0\$/$NOBODY/; q")
	said=$(
		if [[ $(readlink /proc/self/ns/pid) == "$HOST_PIDS" && -e $TRACING/options/event-fork ]]; then
			each options/event-fork 1
			each set_event_pid "$BASHPID"
		fi
		exec "${ISOLATED[@]}" bash -ec "$(declare -p JAIL NEEDED NOBODY; declare -f jailed_ruby)"'; jailed_ruby "$@"' \
			- "$user" --disable-gems -e "$WORKLOAD" "$@" </dev/null 2>&1 3<&-
	) || die "cannot run $RUBY as user $user, with only its libraries: ${said//[[:cntrl:]]/?}"
}

# calibrate CACHE LOOKUP-FUNCTION: sets CALIBRATED. The extra calls differ in number, so errors cannot cancel.
calibrate() {
	local lookups misses expected='1110 100'
	[[ $1 == inline ]] || expected='1100 0'
	measure run_workload 10 10 10
	lookups=$LOOKUPS misses=$MISSES
	measure run_workload 20 110 1010
	each set_event_pid ''
	[[ $2 != - ]] || LOOKUPS=$((lookups + ${expected% *}))
	[[ "$((LOOKUPS - lookups)) $((MISSES - misses))" != "$expected" ]] || CALIBRATED=yes
}

choose_recipe() {
	local recipe functions name
	for recipe in "${RECIPES[@]}"; do
		read -r CACHE LOOKUP_FUNCTION _ <<<"$recipe"
		read -ra functions <<<"${recipe#* }"
		for name in "${functions[@]}"; do
			[[ $name == - || -n $(offsets "$name") ]] || continue 2
		done
		define "${functions[@]}"
		calibrate "$CACHE" "$LOOKUP_FUNCTION"
		[[ -z $CALIBRATED ]] || return 0
		clean_up
	done
	die "$FILE has no functions that count a known workload correctly: use an unstripped Ruby"
}

# Ctrl-C ends the wait, and the report still follows.
watch() {
	trap : INT
	sleep "$1" &
	SLEEPER=$!
	echo "Tracing for $1 seconds; Ctrl-C ends." >&2
	wait "$SLEEPER" || return 0
	SLEEPER=
}

[[ $# == 2 && $2 =~ ^[0-9]+([.][0-9]+)?$ ]] || die "usage: ${0##*/} RUBY SECONDS" 2
RUBY=$(command -v -- "$1") || die "there is no program $1"
for program in nm objdump readelf setpriv unshare mount chroot; do
	command -v "$program" >/dev/null || die "$program is missing: install binutils, coreutils, mount and util-linux"
done
readelf -h "$RUBY" &>/dev/null || die "$RUBY is a wrapper or is damaged: give what ruby -e 'print RbConfig.ruby' prints"
TRACING=$(awk '$3 == "tracefs" { print $2; exit }' /proc/self/mounts)
: "${TRACING:=/sys/kernel/debug/tracing}"
[[ -w $TRACING/uprobe_events ]] || die 'this needs root, and tracefs: mount -t tracefs none /sys/kernel/tracing'

"${ISOLATED[@]}" true 2>/dev/null || die "cannot make the namespaces that confine $RUBY: this needs CAP_SYS_ADMIN"
find_libraries
# By descriptor, since uprobe_events cannot take a path with spaces.
exec 3<"$FILE"
SYMBOLS=$(nm -S "$FILE" 2>/dev/null && nm -DS "$FILE" 2>/dev/null) || true

trap finish EXIT
trap 'exit 1' INT TERM HUP PIPE
JAIL=$(mktemp -d)
choose_recipe
start=$(date +%s%N)
measure watch "$2"
elapsed=$(($(date +%s%N) - start))

printf '%-10s %8d\n' misses: "$MISSES"
if [[ $LOOKUP_FUNCTION == - ]]; then
	printf '%-10s %8d\n' misses/s: $((MISSES * 1000 / (elapsed / 1000000 + 1)))
	echo "There is no hit rate: this Ruby's hits are inlined, and pass no function that could count them."
else
	hits=$((LOOKUPS > MISSES ? LOOKUPS - MISSES : 0))
	printf '%-10s %8d\n' hits: "$hits"
	awk -v hits="$hits" -v all=$((hits + MISSES)) 'BEGIN { if (all) printf "%-10s %7.2f%%\n", "hit rate:", 100 * hits / all }'
fi
echo "These describe the $CACHE method cache; super and JIT code can bypass the functions counted."
