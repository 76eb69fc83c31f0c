#!/usr/bin/env bats
# Runs the commands of docs/guides/tutorial.md, on Debian's Mojolicious and Rails.

load stack

# The network and the processes are the test's own, so no port is taken and no server stays behind.
setup_file() {
	need_program puma ab curl jq ip unshare || return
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

# first_line RECORDING: the line of the application that the default report puts first.
first_line() {
	"$PROBESMITH" report "$1" | grep -A 1 'LINE OF THE APPLICATION' | tail -n 1
}

@test "the template's slow line is first in both tables, on a stock Perl" {
	assert_contains "$(first_line mojo.json)" 'catalogue.html.ep:6 in '
	assert_contains "$("$PROBESMITH" report mojo.json | grep -A 1 'BUSIEST LINE')" 'catalogue.html.ep:6)'
}

@test "the stuck worker is seen in its sub" {
	assert_contains "$(<transcript)" 'no answer' 'main::ask_warehouse (shop.pl:11)'
}

# shellcheck disable=SC2016 # Perl.
@test "both leaks are found, with their holders" {
	expect '[.holders[:2][] | if .cycle then .path | contains("CODE($c)") else .path end] | sort' \
		'[true,"@VISITS in (top level)"]' leaky.json
}

@test "the view's slow line is the application's first, with YJIT on" {
	assert_contains "$(first_line rails.json)" 'catalogue.html.erb:6 in '
	expect .notes.jit_stood_aside null rails.json
	expect .notes.jit_stood_aside 1 queries.json
}

@test "the queries are counted exactly, before the fix and after" {
	expect_exact queries.json
	expect '[.source, f("exec_query").calls]' '["meter",420]' queries.json
	expect_exact mended.json
	expect 'f("exec_query").calls' 20 mended.json
}

@test "the slowest requests are the forecast, and those that waited for its lock" {
	expect '[.notes.jit_stood_aside, (.slowest[:4][] | select(.key == "/forecast").hottest)]' '[null,"ForecastController#show"]' slow.json
	expect 'first(.slowest[] | select(.key != "/forecast")) | [.key, .lock_wait_ns * 2 > .wall_ns, .lock_holder.function]' \
		'["/",true,"ForecastController#show"]' slow.json
}

@test "the line that extends an object costs most, with YJIT on, until it is mended" {
	expect_exact churn.json
	expect '[.notes.jit_stood_aside, (.sites[0] | .kind, .line)]' '[null,"jit",36]' churn.json
	expect '[.sites[] | select(.kind == "constant") | .line]' '[36]' churn.json
	expect '[.sites[] | select(.kind == "constant" or .subject == "constant_state_bump")]' '[]' steady.json
	expect '[.sites[] | select(.kind == "exception").subject] | unique' '["Errno::ENOENT"]' steady.json
}

@test "the requests that leak are held by the subscribers" {
	expect '.holders[0].path' '"@string_subscribers in @notifier in ActiveSupport::Notifications"' watch.json
	expect '.holders[0].bytes > 0.8 * ([.sites[].live_bytes] | add)' true watch.json
}
