#!/usr/bin/env bats
# What the Ruby that examples/ftrace/cache-rate.sh calibrates on can reach. tests/tracer/unpatched.bats
# checks the script's figures.

load ../helpers/common

setup() {
	need_root && need_program cc
	cd "$BATS_TEST_TMPDIR" || return
	cc -o 'the ruby' "$BATS_TEST_DIRNAME/workloads/reach.c"
	mkdir tmp
}

calibrate() {
	TMPDIR=$PWD/tmp SECRET=1 unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"' - \
		"$TOP_SRCDIR/examples/ftrace/cache-rate.sh" "$PWD/the ruby" 1
}

@test "the Ruby is never run as root, and sees no file, process, network or variable of this machine" {
	local owner
	for owner in 0:65534 "$ORDINARY_ID:$ORDINARY_ID"; do
		chown "${owner%:*}:0" 'the ruby'
		chmod u+s 'the ruby'
		run -1 calibrate
		assert_contains "$output" \
			"?uid ${owner#*:}, gid 65534, 0 groups, pid 1, 0 addresses, 0 files, 0 writable, 0 secrets"
		assert_equal "$(ls -A tmp)" ''
	done
}

@test "a Ruby that only root may run is refused" {
	chmod 700 'the ruby'
	run -1 calibrate
	assert_contains "$output" 'as user 65534' 'Permission denied'
}
