#!/usr/bin/env bats
# The meter, the sampler and the kernel's probes, on each interpreter.
# shellcheck disable=SC2030,SC2031,SC2034 # The helpers read VIA.

load service

# counts_by LANGUAGE SOURCE
counts_by() {
	VIA=$2
	choose_service "$1"
	assert_counts_command "$2"
	start_service
	assert_counts_target "$2"
}

samples() {
	choose_service "$1"
	assert_profiles_command
	start_service
	assert_profiles_target
	assert_reads_target
}

follows() {
	choose_service "$1"
	"$PROBESMITH" flow -o flow.txt -- "${SERVICE[@]}" 2
	assert_equal "$(grep -c -- '-> .*step' flow.txt) $(grep -c -- '<- .*step' flow.txt)" '200 200'
}

@test 'the meter counts in Perl' { counts_by perl meter; }
@test 'the meter counts in Ruby' { counts_by ruby meter; }
@test 'probes count in Perl' { counts_by perl probes; }
@test 'probes count in Ruby' { counts_by ruby probes; }
@test 'profile and stack read Perl' { samples perl; }
@test 'profile and stack read Ruby under YJIT' { samples ruby; }
@test 'flow follows Perl' { follows perl; }
@test 'flow follows Ruby' { follows ruby; }
