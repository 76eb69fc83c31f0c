#!/usr/bin/env bats
# What doctor says that each way of tracing needs.

load ../helpers/common

setup() {
	need_root
	export PROBESMITH_HOME=$BATS_TEST_TMPDIR/home PROBESMITH_DEBIAN_MIRROR=none
}

# doctor SCOPE [COMMAND...]: under that command, in a mount namespace where Yama's scope reads as SCOPE.
# shellcheck disable=SC2016
doctor() {
	run -0 unshare --mount sh -ec 'mount -n -t tmpfs none /proc/sys/kernel
		[ "$1" = none ] || { mkdir /proc/sys/kernel/yama; echo "$1" >/proc/sys/kernel/yama/ptrace_scope; }
		shift; exec "$@"' - "$@" "$PROBESMITH" doctor
}

@test 'an ordinary user is told what works without root, and what does not' {
	doctor none "${AS_USER[@]}"
	assert_contains "$output" 'ok: calls and cache with -- COMMAND need no privilege' \
		"calls -p, cache -p and stack work on this user's own processes" 'needs root (CAP_SYS_PTRACE)' \
		'nor do churn and memory' 'with profile, latency, memory and churn' \
		'flow, faults, example, --binary, --global and --via probes need root (CAP_SYS_ADMIN)'
	refute_contains "$output" --cap-add
}

@test "Yama's scope is named where it is in the way" {
	doctor 1 "${AS_USER[@]}"
	assert_contains "$output" 'ptrace_scope is 1' 'they need root (CAP_SYS_PTRACE)' 'need no privilege'
	doctor 2
	assert_contains "$output" 'work on any process' 'this user may set probes'
	doctor 3
	assert_contains "$output" 'forbidden even to root'
}

@test 'where root lacks a capability, as in a container, the advice is to add it' {
	doctor 0 setpriv --bounding-set -sys_ptrace,-sys_admin --inh-caps -all
	assert_contains "$output" "this user's own processes" '--cap-add SYS_PTRACE' '--cap-add SYS_ADMIN'
	refute_contains "$output" 'needs root' 'need root'
}
