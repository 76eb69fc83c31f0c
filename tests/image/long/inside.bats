#!/usr/bin/env bats
# The tracer in the service's own container.
# shellcheck disable=SC2030,SC2031,SC2034 # Each test sets these for container.bash.

load ../container

@test 'both kinds of container have an ordinary user, no capabilities and a filter that bites' {
	local kind
	for kind in rootless rootful; do
		run -0 "$kind" grep -E '^(Uid|CapEff|CapBnd|Seccomp):' /proc/self/status
		assert_equal "$(cut -f2 <<<"$output" | xargs)" "$ORDINARY_ID 0000000000000000 0000000000000000 2"
		run -1 "$kind" unshare --user true
		assert_contains "$output" 'Operation not permitted'
	done
}

@test 'as the entry point, in a rootless container' {
	assert_starts_service rootless probesmith
}

@test 'as the entry point, in a rootful one' {
	assert_starts_service rootful probesmith
}

@test "as the entry point, it passes on the engine's SIGTERM, writes its report, and exits as the service does" {
	local command status
	for command in profile calls; do
		rm -f service.out report.json
		start rootful probesmith "$command" -o report.json -- "${SERVICE[@]}"
		kill -TERM "$PID"
		wait "$ENGINE" && status=0 || status=$?
		assert_equal "$status $(xargs <service.out) $(jq -r .kind report.json)" "7 ready stopping $command"
	done
}

@test 'by exec into a rootless container' {
	# For a /dev of its own, bubblewrap nests a second user namespace, from which nsenter cannot join the rest.
	MOUNTS=("${MOUNTS[@]/#--dev/--tmpfs}")
	start rootless
	filtered ''
	assert_all_three 1 as_user nsenter --target "$PID" --user --preserve-credentials --mount --pid --net --root --wd \
		"${FILTERED[@]}" probesmith
}

@test "by exec as the service's user, with the image's tracer and with the static one" {
	start rootful
	assert_all_three 1 enter "$ORDINARY_ID" '' probesmith
	assert_all_three 1 enter "$ORDINARY_ID" '' /mnt/probesmith-static
}

@test 'latency, memory and churn need no more than calls does' {
	start rootful
	assert_meter_jobs 1 enter "$ORDINARY_ID" '' probesmith
}

@test 'under an older filter, which forbids process_vm_readv' {
	ALSO_DENIED='process_vm_readv process_vm_writev openat2 pidfd_open close_range'
	start rootful
	assert_all_three 1 enter "$ORDINARY_ID" '' probesmith
}

@test 'under one that forbids ptrace too, only stack cannot pause a busy thread' {
	ALSO_DENIED='process_vm_readv process_vm_writev ptrace'
	start rootful
	assert_profile 1 enter "$ORDINARY_ID" '' probesmith
	assert_calls meter 1 enter "$ORDINARY_ID" '' probesmith
	run -1 enter "$ORDINARY_ID" '' probesmith stack -p 1
	assert_contains "$output" seccomp
}

@test "root with the default capabilities is told what it lacks, and that the service's user would do" {
	local command
	start rootful
	for command in profile calls stack; do
		run -1 enter 0 "$DEFAULT_CAPABILITIES" probesmith "$command" -p 1
		assert_contains "$output" '--cap-add SYS_PTRACE' 'or as that user'
	done
}

@test 'root with SYS_PTRACE may trace another user' {
	start rootful
	assert_all_three 1 enter 0 "$DEFAULT_CAPABILITIES,+sys_ptrace" probesmith
}

@test 'probes need SYS_ADMIN' {
	start rootful
	run -1 enter 0 "$DEFAULT_CAPABILITIES,+sys_ptrace" probesmith faults -p 1 -d 1
	assert_contains "$output" '--cap-add SYS_ADMIN'
	VIA=probes assert_calls probes 1 enter 0 "$DEFAULT_CAPABILITIES,+sys_ptrace,+sys_admin" /mnt/probesmith-static
	run -0 --separate-stderr enter 0 "$DEFAULT_CAPABILITIES,+sys_ptrace,+sys_admin" probesmith faults -p 1 -d 1 --format json
	expect 'row("handle").calls > 0'
	run -0 enter 0 "$DEFAULT_CAPABILITIES,+sys_ptrace,+sys_admin" probesmith flow -p 1 -d 0.5 -o flow.txt
	grep -q -- '-> .*step' flow.txt
}

@test 'as the entry point, so do they' {
	confined 0 "$DEFAULT_CAPABILITIES,+sys_admin"
	bwrap --unshare-{pid,net} --as-pid-1 "${MOUNTS[@]}" "${CONFINED[@]}" \
		probesmith calls --via probes -o calls.json -- "${SERVICE[@]}" 25
	output=$(<calls.json)
	expect '.source == "probes" and .exact and row("step").calls == 2500'
}

@test "the image's stock Perl is read with a layout from elsewhere" {
	cmp -s /usr/bin/perl "$ROOT/usr/bin/perl" || skip "this machine's Perl is not the image's"
	PROBESMITH_HOME=$PWD "$PROBESMITH" layout /usr/bin/perl -o perl.layout
	start rootful /usr/bin/perl /mnt/service.pl
	run -1 enter "$ORDINARY_ID" '' /mnt/probesmith-static stack -p 1
	assert_contains "$output" 'probesmith layout'
	assert_profile 1 enter "$ORDINARY_ID" '' env PROBESMITH_LAYOUTS=/srv /mnt/probesmith-static
	assert_stack 1 enter "$ORDINARY_ID" '' env PROBESMITH_LAYOUTS=/srv /mnt/probesmith-static
}
