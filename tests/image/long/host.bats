#!/usr/bin/env bats
# The tracer on the host, and the service in a container.

load ../container

@test 'root counts with probes, since the process has a filter, or with the meter when told to' {
	local kind
	for kind in rootful rootless; do
		rm -f service.out
		start "$kind"
		assert_profile "$PID" "$PROBESMITH"
		assert_stack "$PID" "$PROBESMITH"
		assert_calls probes "$PID" "$PROBESMITH"
		VIA=meter assert_calls meter "$PID" "$PROBESMITH"
		teardown
	done
}

@test 'the owner of a rootless container needs no root' {
	start rootless
	assert_profile "$PID" as_user "$PROBESMITH"
	assert_stack "$PID" as_user "$PROBESMITH"
	run -1 as_user "$PROBESMITH" calls -p "$PID" -d 1
	assert_contains "$output" '--via meter'
	VIA=meter assert_calls meter "$PID" as_user "$PROBESMITH"
}

@test "the user of a rootful container can sample it, but its network keeps the meter out of reach" {
	start rootful
	assert_profile "$PID" as_user "$PROBESMITH"
	assert_stack "$PID" as_user "$PROBESMITH"
	run -1 as_user "$PROBESMITH" calls -p "$PID" -d 1 --via meter
	assert_contains "$output" 'network namespace' 'as root'
}
