#!/usr/bin/env bats
# Both interpreters, built with the -h and -G of Oracle's DTrace in place of the shim, and traced by it.

load ../../helpers/common

# check_build LANGUAGE JOB CONFIGURE-ARGUMENT
check_build() {
	local name=oracle-dtrace-$1 include
	include=$(echo "$TRACERS_DIR"/root/usr/lib/*/dtrace/include)
	CPATH=$include "$PROBESMITH" build "$1" --name "$name" --dtrace "$BATS_TEST_DIRNAME/bin/dtrace" -- "$3"
	run -0 "$PROBESMITH" verify "$name"
	assert_contains "$output" 'are present' 'only DTrace can enable them'

	find_interpreter "${1^^}_BIN" "$1" "$name"
	"$BATS_TEST_DIRNAME/boot-guest" "$BATS_TEST_TMPDIR" \
		with-dtprobed "$BATS_TEST_DIRNAME/../run-job" dtrace "$2" /run/share/report
	"$BATS_TEST_DIRNAME/../check-report" "$2" "$BATS_TEST_TMPDIR/report"
}

@test 'Perl' { check_build perl subs -Doptimize=-O0; }
@test 'Ruby' { check_build ruby methods optflags=-O0; }
