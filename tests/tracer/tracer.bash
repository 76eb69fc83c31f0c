# What the tracer's tests share. They run in their own directory, and leave a recording in r.json.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../cli/cli

setup() {
	need_bpf_build && need_tracing && prepare_test
}

prepare_test() {
	need_program jq
	cd "$BATS_TEST_TMPDIR" || return
	STARTED=()
	AS=() # a command to run the tracer under
}

end_later() {
	STARTED+=("$@")
}

# SIGTERM, so that the ftrace script can clean up; SIGCONT for a tracer that a test has stopped.
teardown() {
	((${#STARTED[@]})) || return 0
	{
		kill -TERM "${STARTED[@]}" || true
		kill -CONT "${STARTED[@]}" || true
		wait "${STARTED[@]}" || true
	} 2>/dev/null
}

# set_way SUBCOMMAND: WAY is the option that chooses VIA, where there is a choice.
VIA=probes
set_way() {
	WAY=()
	[[ -z $VIA || ! $1 =~ ^(calls|cache)$ ]] || WAY=(--via "$VIA")
}

# record SUBCOMMAND ARGUMENTS...
record() {
	set_way "$1"
	rm -f r.json
	"${AS[@]}" "$PROBESMITH" "$1" "${WAY[@]}" -o r.json "${@:2}"
}

# record_perl SUBCOMMAND PROGRAM [OPTIONS...], and the same for Ruby.
record_perl() {
	need_perl && record "$1" "${@:3}" -- "$PERL_BIN" -e "$2"
}

record_ruby() {
	need_ruby && record "$1" "${@:3}" -- "$RUBY_BIN" --disable-gems -e "$2"
}

# shellcheck disable=SC2016 # jq's variables.
JQ_LIBRARY='
def f($name): [.functions[] | select(.name == $name)] | if length == 1 then .[0] else error("\(length) of \($name)") end;
def counts($name): f($name) | [.calls, .returns];
def site($method): .sites[] | select(.method == $method);
def stack($i): if $i < 0 then [] else stack(.tree.parent[$i]) + [.functions[.tree.function[$i]].name] end;
def stacks: . as $r | [range(.tree.parent | length) as $i | {key: ($r | stack($i) | join(";")), value: $r.tree.calls[$i]}] | from_entries;'

# expect QUERY JSON [FILE]
expect() {
	local answer
	answer=$(jq -c "$JQ_LIBRARY $1" "${3:-r.json}" 2>&1) || fail "$1: $answer"
	assert_equal "$1: $answer" "$1: $2"
}

expect_exact() {
	expect '[.format, .exact, .lost]' '[1,true,{}]' "$@"
}

# start_target COMMAND...: it prints a line, and then reads lines, which `proceed` sends.
start_target() {
	mkfifo input
	exec {INPUT}<>input
	"$@" <input >target.out 3>&- &
	TARGET=$!
	end_later "$TARGET"
	wait_until test -s target.out
}

proceed() {
	echo >&"$INPUT"
}

target_is_waiting() {
	grep -q '^State:.S' "/proc/$TARGET/status"
}

target_said() {
	grep -q "$1" target.out
}

is_tracing_or_gone() {
	grep -qsi 'tracing .*Ctrl-C' "$1" || ! kill -0 "$TRACER" 2>/dev/null
}

# start_tracing COMMAND...: returns once the probes are armed. Its report is in report.txt.
start_tracing() {
	local errors=tracer${#STARTED[@]}.err
	[[ " $* " != *' -o r.json '* ]] || rm -f r.json
	"$@" >report.txt 2>"$errors" 3>&- &
	TRACER=$! TRACER_ERRORS=$errors
	end_later "$TRACER"
	wait_until is_tracing_or_gone "$errors"
	assert_contains "$(<"$errors")" 'Ctrl-C ends'
}

start_tracer() {
	set_way "$1"
	start_tracing "${AS[@]}" "$PROBESMITH" "$1" "${WAY[@]}" "${@:2}"
}

stop_tracer() {
	kill -INT "$TRACER" && wait "$TRACER"
}

# private_copy EXECUTABLE [DIRECTORY]: sets COPY and LIBRARY to files that no other process runs.
private_copy() {
	local directory=$PWD/${2:-cöpy d}
	mkdir -p "$directory"
	COPY="$directory/${1##*/}"
	LIBRARY="$directory/$(readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(lib\(perl\|ruby\).*\)\]/\1/p')"
	cp "$("$PROBESMITH" probes --library "$1" 2>/dev/null || ldd "$1" | awk '/libruby/ { print $3 }')" "$LIBRARY"
	cp "$1" "$COPY"
	export LD_LIBRARY_PATH=${COPY%/*}
	unset RUBYOPT
}

# semaphore PID: how many tracers have armed sub-entry in a process that runs LIBRARY.
semaphore() {
	local base address
	base=$(awk -F- '/libperl/ { print $1; exit }' "/proc/$1/maps")
	address=$(readelf -n "$LIBRARY" | awk '/Name: sub__entry/ { getline; print $NF; exit }')
	dd if="/proc/$1/mem" bs=2 count=1 iflag=skip_bytes skip=$((0x$base + address)) status=none | od -An -tu2 | tr -d ' '
}

# semaphore_is PID COUNT
semaphore_is() {
	[[ $(semaphore "$1") == "$2" ]]
}

# shellcheck disable=SC2016 # Perl.
WORKER='$| = 1; sub work {} print "ready\n"; <STDIN>; work() for 1 .. 1000; print "done\n"; <STDIN>'
