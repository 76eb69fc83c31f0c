#!/usr/bin/env bats
# The cases that the kit ships, by which `build --series` judges an interpreter.

load ../../helpers/common
load ../../ruby/support/ruby

setup() {
	need_perl
	need_ruby
}

@test "Perl's cases, under the meter" {
	run -0 "$PERL_BIN" "$TOP_SRCDIR/tests/perl/metered-cases.pl" "$PROBESMITH" "$TOP_SRCDIR/tests/perl/cases"
	(($(grep -c '^ok ' <<<"$output") > 60))
}

@test "Ruby's answers" { run_cases answers; }
@test "Ruby's API" { run_cases api; }
@test "Ruby's hooks that misbehave" { run_cases hooks; }
@test "Ruby's threads and Ractors" { run_cases concurrency; }
@test "Ruby's meter" { run_cases metered; }
@test "Ruby's method probes, under bpftrace" { run_cases method_probes; }
@test "Ruby's cache probes, under bpftrace" { run_cases cache_probes; }
