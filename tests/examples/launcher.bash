# What the tests of `probesmith example` share.

load ../helpers/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	STARTED=()
}

teardown() {
	((${#STARTED[@]} == 0)) || kill "${STARTED[@]}" 2>/dev/null || true
}

need_bpftrace() {
	need_perl && need_program bpftrace && need_tracing
}

# row COUNT SUB FILE: as the subs job prints it.
row() {
	printf '%8u %-20s %s' "$@"
}

# start_perl CODE: sets TARGET to a Perl that runs CODE and then echoes descriptor 4 to ./output.
start_perl() {
	mkfifo input
	# shellcheck disable=SC2016
	"$PERL_BIN" -e '$| = 1; sub echo { print @_ }' -e "$1;" -e 'echo("ready\n"); echo($_) while <>' \
		<input >output 3>&- &
	TARGET=$!
	STARTED+=("$TARGET")
	exec 4>input
	wait_until grep -qs ready output
}

# start_example ARGUMENT...: sets LAUNCHER once its tracer has attached. It writes ./report and ./messages.
start_example() {
	"$PROBESMITH" example "$@" >report 2>messages 3>&- 4>&- &
	LAUNCHER=$!
	STARTED+=("$LAUNCHER")
	wait_until grep -qs attached messages
}
