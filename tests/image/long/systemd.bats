#!/usr/bin/env bats
# A service as systemd's sandboxing leaves it. The lists of system calls are systemd's own, but it does not run.

load ../container

# system_calls GROUP...: with the groups inside them.
system_calls() {
	local name
	systemd-analyze syscall-filter "$@" | awk '/^ +[@a-z_]/ { print $1 }' | while read -r name; do
		if [[ $name == @* ]]; then system_calls "$name"; else echo "$name"; fi
	done
}

# unit COMMAND...: User=, SystemCallFilter=@system-service, NoNewPrivileges=, ProtectSystem=strict, PrivateTmp=,
# PrivateNetwork= and an empty CapabilityBoundingSet=. The filter kills, as it does by default.
unit() {
	bwrap --unshare-net --info-fd 9 "${MOUNTS[@]}" env -i "${ENVIRONMENT[@]}" \
		setpriv "--reuid=$ORDINARY_ID" "--regid=$ORDINARY_ID" --clear-groups --bounding-set=-all \
		/mnt/filter allow "$(system_calls @system-service | grep -vxF "${WITHOUT:--}")" "$@" 9>info
}

@test 'the filter kills' {
	run -159 unit chroot / true
}

@test 'root outside can do all, and the meter needs no call that @system-service lacks' {
	start unit
	assert_profile "$PID" "$PROBESMITH"
	assert_stack "$PID" "$PROBESMITH"
	assert_calls probes "$PID" "$PROBESMITH"
	VIA=meter assert_calls meter "$PID" "$PROBESMITH"
	kill -0 "$PID"
}

@test "the service's user outside can sample it" {
	start unit
	assert_profile "$PID" as_user "$PROBESMITH"
	assert_stack "$PID" as_user "$PROBESMITH"
}

@test 'in ExecStart, the tracer survives the filter' {
	assert_starts_service unit probesmith
}

@test 'in ExecStart, it survives without @privileged and @resources too' {
	WITHOUT=$(system_calls @privileged @resources)
	assert_starts_service unit probesmith
}
