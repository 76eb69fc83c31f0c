# What the tests of `probesmith stack` share. A snapshot is left in r.json.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../tracer/tracer

yama_restricts() {
	[[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) == [123] ]]
}

setup() {
	((EUID == 0)) || ! yama_restricts || skip_or_fail 'ptrace needs root here'
	prepare_test
}

# A target that is damaged, or inside a signal handler, may not heed SIGTERM.
teardown() {
	((${#STARTED[@]})) || return 0
	{
		kill -KILL "${STARTED[@]}" || true
		wait "${STARTED[@]}" || true
	} 2>/dev/null
}

CASES=$TOP_SRCDIR/tests/stack

snapshot() {
	"$PROBESMITH" stack -p "$TARGET" -o r.json
}

# In read(2), on its standard input.
is_reading() {
	local fields
	read -ra fields <"/proc/$TARGET/syscall" && [[ ${fields[1]-} == 0x0 ]]
}

# none_match PATTERN FILE: no thread's FILE has such a line. It fails if the target is gone.
none_match() {
	local lines
	lines=$(cat "/proc/$TARGET/task/"*"/$2" 2>/dev/null || true)
	[[ $lines ]] && ! grep -E "$1" <<<"$lines"
}

all_asleep() {
	none_match '^running' syscall >/dev/null
}

# The program has written what its own caller() or Thread#backtrace says to the file `expected`.
matches_own_backtrace() {
	snapshot
	jq -r '.threads[] | select(.name != "witness") | "==", (.frames[] | "\(.sub)\t\(.file)\t\(.line)")' r.json >found
	(($(wc -l <expected) > 2)) || fail 'the program gave no backtrace'
	diff expected found | head -n 40 >&2
	cmp -s expected found
}

state_of() {
	awk '$1 == "State:" { print $2 }' "/proc/$1/status"
}

is_stopped() {
	[[ $(state_of "$TARGET") == T ]]
}

is_untraced() {
	none_match '^(TracerPid:.[^0]|State:.[TtZ])' status
}

# poke ADDRESS: overwrites eight bytes of the target with zeroes.
poke() {
	dd if=/dev/zero of="/proc/$TARGET/mem" bs=8 count=1 oflag=seek_bytes seek=$(($1)) conv=notrunc status=none
}

# sample_busy_target FILE: every stack must be one that the comments in FILE allow.
sample_busy_target() {
	local i
	for ((i = 0; i < ${STACK_SAMPLES:-200}; i++)); do
		"$PROBESMITH" stack -p "$TARGET" --format json
	done >samples.json
	is_untraced
	all_are_possible "$1"
}

all_are_possible() {
	jq -nr --rawfile source "$1" -f "$CASES/impossible.jq" samples.json >impossible
	assert_equal "$(sort impossible | uniq -c | head -n 20)" ''
	(($(jq -c '[.threads[].frames[].sub]' samples.json | sort -u | wc -l) > 5)) || fail 'the stacks hardly differ'
}

start_ruby() {
	need_ruby
	start_target "$RUBY_BIN" --disable-gems -W0 "$@"
}

# ruby_says CODE: whether it is true. A Ruby that cannot start fails the test.
ruby_says() {
	need_ruby
	run -0 "$RUBY_BIN" --disable-gems -W0 "${@:2}" -e "print !!($1)"
	# shellcheck disable=SC2154 # Set by run.
	[[ $output == *true ]]
}

need_yjit() {
	ruby_says 'RUBY_VERSION >= "3.1"' || skip 'this release has no YJIT'
	ruby_says 'defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?' --yjit ||
		skip_or_fail 'this Ruby was built without rustc, so has no YJIT'
}

task_ids() {
	find "/proc/$TARGET/task" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n | paste -sd,
}
