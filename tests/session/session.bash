# What the tests of following and holding share.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../meter/meter

# forbid CALL: the tracer runs as an ordinary user, under a filter that kills for that call.
# LeakSanitizer needs ptrace, so the tracer is the plain one.
forbid() {
	[[ -e forbid ]] || "${CC:-cc}" -o forbid "$BATS_TEST_DIRNAME/forbid.c"
	AS=("${AS_USER[@]}" ./forbid "$1")
	PROBESMITH=${PLAIN_PROBESMITH:-$PROBESMITH}
}
