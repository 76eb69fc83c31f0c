#!/usr/bin/env bats
# Ways in which containers differ from a host, each without the cost of an image.

load ../helpers/common

# shellcheck disable=SC2016 # Perl.
BUSY='sub spin { my $n; $n++ for 1 .. 10000 } syswrite STDOUT, "ready"; spin() while 1'

setup() {
	need_root
	need_perl
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${TARGET-} ]] || kill "$TARGET"
}

# start WRAPPER...
start() {
	"$@" "$PERL_BIN" -e "$BUSY" >ready 3>&- &
	TARGET=$!
	wait_until test -s ready
}

@test 'the meter is reached in a network that an outer user namespace owns, as under bubblewrap' {
	start "${AS_USER[@]}" unshare --map-root-user --net unshare --map-user=1000 --map-group=1000
	run -0 as_user "$PROBESMITH" calls -p "$TARGET" -d 0.5
	assert_contains "$output" main::spin meter
}

@test 'root with SYS_PTRACE alone is told of DAC_OVERRIDE' {
	local root=(setpriv '--bounding-set=-dac_override,-dac_read_search,-sys_admin' "$PROBESMITH")
	start "${AS_USER[@]}"
	run -1 "${root[@]}" stack -p "$TARGET"
	assert_contains "$output" '--cap-add DAC_OVERRIDE'
	run -1 "${root[@]}" calls -p "$TARGET" -d 0.1
	assert_contains "$output" '--cap-add DAC_OVERRIDE'
}

@test 'where a filter forbids ptrace, stack does not blame a tracer' {
	"${CC:-cc}" -o filter "$TOP_SRCDIR/tests/image/filter.c" -lseccomp || skip_or_fail 'libseccomp-dev is not installed'
	start env
	run -1 ./filter deny ptrace "$PLAIN_PROBESMITH" stack -p "$TARGET"
	assert_contains "$output" 'ptrace may not pause it' seccomp
}
