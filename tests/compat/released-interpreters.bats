#!/usr/bin/env bats
# This tracer on the released interpreters, which speak meter protocol 1 and have stack layout 1.
# The released tracer's counts are the right answer.
# shellcheck disable=SC2034

load compat

# agrees WAY SOURCE [OPTION...]: for each job, where WAY is trace_command or trace_process.
agrees() {
	local job
	use_released_interpreters
	for job in 'perl calls' 'ruby calls' 'ruby cache'; do
		echo "$job"
		"$1" ./released "${job% *}" "${job#* }" "${@:3}"
		mv r.json released.json
		"$1" "$PROBESMITH" "${job% *}" "${job#* }" "${@:3}"
		expect '[.source, .exact]' "[\"$2\",true]" released.json
		expect '[.source, .exact, .lost]' "[\"$2\",true,{}]"
		expect_own_counts_of released.json
		expect_first_process_counted
	done
}

@test "the meter counts a command and its fork" {
	agrees trace_command meter
}

@test "the meter counts a running process and its fork" {
	agrees trace_process meter
}

@test "the meter counts a command for an ordinary user" {
	AS=("${AS_USER[@]}")
	agrees trace_command meter
}

@test "the meter counts a running process for an ordinary user" {
	AS=("${AS_USER[@]}")
	agrees trace_process meter
}

@test "the meter counts a command without ptrace" {
	AS=("${AS_USER[@]}")
	agrees trace_command meter --no-ptrace
}

@test "the probes count a command and its fork" {
	agrees trace_command probes --via probes
}

@test "stack reads both languages" {
	use_released_interpreters
	expect_stack_as_released perl
	expect_stack_as_released ruby
}
