#!/usr/bin/env bats
# Both interpreters, built with the -h and -G of Oracle's DTrace in place of the shim, and traced by it.

load ../../helpers/common

# check_build LANGUAGE CONFIGURE-ARGUMENT
check_build() {
	local name=oracle-dtrace-$1 include
	include=$(echo "$TRACERS_DIR"/root/usr/lib/*/dtrace/include)
	CPATH=$include "$PROBESMITH" build "$1" --name "$name" --dtrace "$BATS_TEST_DIRNAME/bin/dtrace" -- "$2"
	run -0 "$PROBESMITH" verify "$name"
	assert_contains "$output" 'are present' 'only DTrace can enable them'
	assert_equal "$("$PROBESMITH" exec "$name" -e 'print 6 * 7')" 42
}

# check_tracing LANGUAGE JOB
check_tracing() {
	find_interpreter "${1^^}_BIN" "$1" "oracle-dtrace-$1"
	run "$BATS_TEST_DIRNAME/boot-guest" "$BATS_TEST_TMPDIR" \
		with-dtprobed "$BATS_TEST_DIRNAME/../run-job" dtrace "$2" /run/share/report
	[[ $output != *'dtprobed: '*'parsed probe creation failed'* ]] ||
		skip 'this dtprobed cannot register so many guarded probes; see docs/guides/examples.md'
	((status == 0))
	"$BATS_TEST_DIRNAME/../check-report" "$2" "$BATS_TEST_TMPDIR/report"
}

@test 'Perl builds and runs' { check_build perl -Doptimize=-O0; }
@test 'Perl is traced' { check_tracing perl subs; }
@test 'Ruby builds and runs' { check_build ruby optflags=-O0; }
@test 'Ruby is traced' { check_tracing ruby methods; }
