# What the tests of periods share.

load ../cli/reports

export WORKERS=$TOP_SRCDIR/tests/periods/workers

# in_background COMMAND...: its id is in $!, and it does not outlive the test.
in_background() {
	"$@" 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/started"
}

teardown() {
	local pid
	touch "$BATS_TEST_TMPDIR/"{enough,started}
	while read -r pid; do
		[[ $(ps -o ppid= -p "$pid") -ne $$ ]] || { kill "$pid" && wait "$pid"; } || true
	done <"$BATS_TEST_TMPDIR/started"
}

# start_trace ARGUMENTS...: traces in the background; the workers' count goes to "made".
start_trace() {
	in_background "$PROBESMITH" "$@" >made 2>said
	TRACER=$!
}

# end_trace [STATUS]
end_trace() {
	local status=0
	touch enough
	wait "$TRACER" || status=$?
	((status == ${1-0})) || fail "the trace ended with $status" "$(<said)"
}

# leaf_calls RECORDING...
leaf_calls() {
	"$PROBESMITH" report "$@" --format json | jq '[.functions[] | select(.name == "leaf").calls] | add'
}

# exists PATTERN
exists() {
	compgen -G "$1" >/dev/null
}
