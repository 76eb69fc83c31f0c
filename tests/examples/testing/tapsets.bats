#!/usr/bin/env bats
# Scripts that use only the installed tapsets' aliases and variables, run for real.

load ../../helpers/common

# check_tapset LANGUAGE ANY-JOB
check_tapset() {
	"need_$1"
	"$BATS_TEST_DIRNAME/run-systemtap-job" "$2" "$BATS_TEST_TMPDIR/report" "$1-tapset"
	"$BATS_TEST_DIRNAME/../check-report" "$1-tapset" "$BATS_TEST_TMPDIR/report"
}

@test "Perl's tapset" { check_tapset perl subs; }
@test "Ruby's tapset" { check_tapset ruby methods; }
