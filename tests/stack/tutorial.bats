#!/usr/bin/env bats
# Runs the commands of docs/guides/tutorial.md, on Debian's Starman and Puma.

load stack

# The network and the processes are the test's own, so no port is taken and no server stays behind.
setup_file() {
	need_program starman puma ab curl jq ip unshare || return
	cp -R "$TOP_SRCDIR/docs/guides/tutorial/." "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	awk '/^```/ { inside = $0 == "```sh"; next } inside' "$TOP_SRCDIR/docs/guides/tutorial.md" >commands
	PATH=${PROBESMITH%/*}:$PATH no_proxy='*' timeout 600 \
		unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
		bash -ec 'ip link set lo up; . ./commands' >transcript 2>&1 3>&- || fail "$(<transcript)"
	[[ -z ${TUTORIAL_OUTPUT-} ]] || cp -R . "$TUTORIAL_OUTPUT"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "the slow sub is the application's worst, and no longer after the fix" {
	local worst='[.functions[] | select(.package == "Shop")] | max_by(.self_ns).name == "discounts"'
	expect_exact before.json
	expect '.source' '"meter"' before.json
	expect "$worst" true before.json
	expect 'f("discounts").calls / f("catalogue").calls | round' 20 before.json
	expect_exact after.json
	expect 'f("catalogue").calls > 0' true after.json
	expect "$worst" false after.json
}

@test "the stuck worker is seen in its sub" {
	assert_contains "$(<transcript)" 'no answer' 'Shop::ask_warehouse (' 'shop.psgi:28)'
}

@test "a C extension from Debian's vendor_ruby loads" {
	assert_contains "$(<transcript)" 'SQLite says 42'
}

@test "the megamorphic site is the worst, and hits after the fix" {
	expect_exact cache.json
	expect '.sites[0] | [.method, .line, (.classes | length), .hits * 100 < .misses]' '["cents",12,8,true]' cache.json
	expect_exact mended.json
	expect 'site("cents") | .hits / .misses | round' 49 mended.json
}
