#!/usr/bin/env bats
# Builds that are stopped, run out of room, or meet each other.

load fixture

STAGES=(dependencies fetch unpack patch configure compile test stage verify publish)

# An install to protect, and a changed patch so that the next build has work to do.
first_install() {
	probesmith build perl
	greeting_patch "$KIT/patches/perl/greeting.patch" stock second
}

assert_finishes() {
	probesmith build perl --test
	assert_equal "$(greeting)" second
	assert_equal "$(ls -A "$PROBESMITH_HOME/installs")" perl-5.40.1
}

# stop_at_each_stage SIGNAL STATUS: each run also shows that a rerun gets past the last stop.
stop_at_each_stage() {
	local stage status
	first_install
	for stage in "${STAGES[@]}"; do
		start_paused "$stage" build perl --test
		kill "-$1" -- "-$BUILD_PID"
		status=0
		wait "$BUILD_PID" 2>/dev/null || status=$?
		assert_equal "$stage $status" "$stage $2"
		# Nothing of the build runs on.
		timeout 120 flock "$PROBESMITH_HOME/locks/perl-5.40.1" true
		assert_equal "$stage $(greeting)" "$stage patched"
	done
}

@test 'Ctrl-C at any stage leaves the earlier install, and the rerun resumes' {
	stop_at_each_stage INT 130
	assert_contains "$(cat paused.out)" interrupted
	assert_equal "$(stages "$(cat paused.out)")" 'stage verify publish'
	assert_finishes
}

@test 'SIGKILL at any stage leaves the earlier install, and the rerun finishes' {
	stop_at_each_stage KILL 137
	assert_finishes
}

@test 'a tree that make was killed in is not trusted' {
	first_install
	start_paused compile build perl
	kill -KILL -- "-$BUILD_PID"
	wait "$BUILD_PID" 2>/dev/null || true
	# What a compiler that was killed leaves: newer than its sources, and empty.
	touch "$PROBESMITH_HOME"/trees/perl-5.40.1/source/{fire.h,library.o}
	assert_finishes
}

@test 'where directories cannot be exchanged, a death between the two renames is mended' {
	first_install
	echo 'int main(void) { return 1; }' >"$KIT/build/stages/exchange.c"
	echo mine >"$DEFAULT/lib/site/Mine.pm"
	mv "$DEFAULT" "$PROBESMITH_HOME/installs/.perl-5.40.1.probesmith-old"
	assert_finishes
	assert_equal "$(cat "$DEFAULT/lib/site/Mine.pm")" mine
}

@test 'a full disk at any stage leaves the earlier install, and the rerun finishes' {
	need_tracing
	local stage status namespace
	# The small disk exists only in a mount namespace that ends with the test.
	mkdir disk
	unshare -m sh -c 'mount -t tmpfs -o size=4m tmpfs disk && touch mounted && exec sleep 600' 3>&- &
	namespace=$!
	HELPERS+=("$namespace")
	wait_until test -e mounted
	mv "$KIT/probesmith" "$KIT/outside"
	fake_tool inside "exec nsenter -t $namespace -m --wdns='$HERE' \"\$@\""
	printf '%s\n' '#!/bin/sh' "exec inside '$KIT/outside' \"\$@\"" >"$KIT/probesmith"
	chmod +x "$KIT/probesmith"
	inside cp -R "$PROBESMITH_HOME/downloads" disk
	PROBESMITH_HOME=$HERE/disk

	first_install
	# A rename needs no room, so stop the last stage where it still has to write.
	# shellcheck disable=SC2034 # start_paused reads it.
	STAGE_TOOL['publish']='xargs'
	for stage in "${STAGES[@]}"; do
		start_paused "$stage" build perl --test
		run -1 inside dd if=/dev/zero of=disk/filler bs=4k
		release
		status=0
		wait "$BUILD_PID" || status=$?
		assert_equal "$stage $status" "$stage 1"
		assert_contains "$(cat paused.out)" 'disk is full'
		assert_equal "$stage $(greeting)" "$stage patched"
		inside rm disk/filler
	done
	probesmith build perl --test
	assert_equal "$(greeting)" second
}

@test 'a second build of one name waits for the first; one of another name does not' {
	start_paused compile build perl
	probesmith build perl >second.out 2>&1 3>&- &
	local second=$!
	wait_until grep -q 'waiting for another probesmith' second.out
	probesmith build perl --name other
	release
	wait "$BUILD_PID"
	wait "$second"
	assert_contains "$(cat second.out)" 'up to date'
	assert_equal "$(greeting) $(greeting other)" 'patched patched'
}

@test 'of two builds that race for one prefix, the later is refused' {
	start_paused compile build perl --prefix shared
	probesmith build perl --stock --prefix shared
	release
	wait "$BUILD_PID" && fail 'the later build succeeded'
	assert_contains "$(cat paused.out)" "holds the build 'perl@5.40.1-stock'"
	assert_equal "$(shared/bin/perl)" stock
}
