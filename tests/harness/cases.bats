#!/usr/bin/env bats
# The stage that judges a build with another version's series, on the real default interpreters.

load ../helpers/common

# run_stage LANGUAGE PREFIX [KIT]: as a user who cannot set probes, since other tests have those cases.
# shellcheck disable=SC2016 # For the inner shell.
run_stage() {
	KIT=$TOP_SRCDIR INTERPRETER=$1 STAGED=$2 WORK=$BATS_TEST_TMPDIR PROBESMITH_BIN=$PROBESMITH SERIES_MINOR=1.0 MINOR=1.1 \
		bash -euo pipefail -c '. "$KIT/build/lib/common.sh"; load lib/{runner,tapset} stages/cases "lang/$INTERPRETER"
			may_trace() { false; }; KIT=${1:-$KIT}; stage_cases' - "${3-}"
}

@test "Perl passes its cases" {
	need_perl
	run -0 run_stage perl "${PERL_BIN%/bin/*}"
	[[ $output =~ All\ ([0-9]+)\ cases\ pass ]] && ((BASH_REMATCH[1] > 70))
}

@test "Ruby passes its cases" {
	need_ruby
	run -0 run_stage ruby "${RUBY_BIN%/bin/*}"
	assert_contains "$output" 'ok - 100 calls and returns: threads' 'ok - one class' 'cases pass'
}

@test "a count that is too low, too high or not expected fails, and so does a crash" {
	need_perl
	local tests=$BATS_TEST_TMPDIR/kit/tests/perl
	mkdir -p "$tests/cases"
	cp "$TOP_SRCDIR/tests/perl/metered-cases.pl" "$tests"
	printf '%s\n' '# want: f=2/2' 'sub START { 1 } sub f {} f(); START(); f();' >"$tests/cases/low.pl"
	printf '%s\n' '# trace: +f -f' 'sub START { 1 } sub f {} sub g {} START(); f(); f(); g();' >"$tests/cases/high.pl"
	printf '%s\n' '# want: f=1/1' 'kill 9, $$;' >"$tests/cases/crash.pl"
	run -1 run_stage perl "${PERL_BIN%/bin/*}" "${tests%/tests/*}"
	assert_contains "$output" "failed the kit's cases" 'low.pl: f has 1 calls, not 2' \
		'high.pl: f has 2 calls, not 1, g has 1 calls, not 0' 'crash.pl: it crashes'
}
