#!/usr/bin/env bats
# The other files of this folder again, by a real user with no capabilities.

load ../helpers/common

# A test that calls need_root steps aside there, as this one does. It has run as root, so it is no skip.
# The time limit only stops a hang.
@test "the meter's tests pass for an ordinary user" {
	local ran
	need_root && need_perl && need_ruby
	run as_user env RERUN_AS_USER=yes TMPDIR="$BATS_TEST_TMPDIR" \
		PROBESMITH_TEST_PERL="$PERL_BIN" PROBESMITH_TEST_RUBY="$RUBY_BIN" \
		timeout 900 "$BATS_ROOT/bin/bats" --tap --print-output-on-failure "$BATS_TEST_DIRNAME" 3>&-
	((status == 0)) || fail "status $status:" "$(grep -v '^ok ' <<<"$output")"
	ran=$(grep '^ok ' <<<"$output" | grep -vc ' # skip')
	echo "# $ran ran as uid $ORDINARY_ID, and $(grep -c ' # skip only for root$' <<<"$output") need root" >&3
	((ran >= 20)) || fail "only $ran tests ran"
}
