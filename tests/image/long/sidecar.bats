#!/usr/bin/env bats
# The tracer in a second container, which shares the service's processes but not its files.
# shellcheck disable=SC2034 # container.bash reads these variables.

load ../container

@test "as the service's user, with no capabilities" {
	start rootful
	assert_all_three 1 beside "$ORDINARY_ID" '' probesmith
}

@test 'as root, with the default capabilities and SYS_PTRACE' {
	start rootful
	assert_all_three 1 beside 0 "$DEFAULT_CAPABILITIES,+sys_ptrace" probesmith
}

@test 'as root with all others dropped, SYS_PTRACE needs DAC_OVERRIDE beside it' {
	start rootful
	run -1 beside 0 +sys_ptrace probesmith stack -p 1
	assert_contains "$output" DAC_OVERRIDE
	assert_all_three 1 beside 0 +sys_ptrace,+dac_override probesmith
}

@test 'as another user, it is refused' {
	start rootful
	run -1 beside 4321 +sys_ptrace probesmith profile -p 1 -d 1
	assert_contains "$output" "belongs to the user $ORDINARY_ID" 'or as that user'
}

@test 'with a network of its own, only the meter is out of reach' {
	OWN_NETWORK=--ipc
	start rootful
	assert_profile 1 beside "$ORDINARY_ID" '' probesmith
	assert_stack 1 beside "$ORDINARY_ID" '' probesmith
	run -1 beside "$ORDINARY_ID" '' probesmith calls -p 1 -d 1
	assert_contains "$output" 'network namespace'
}

@test 'probes need SYS_ADMIN as well' {
	start rootful
	VIA=probes assert_calls probes 1 beside 0 "$DEFAULT_CAPABILITIES,+sys_ptrace,+sys_admin" probesmith
}
