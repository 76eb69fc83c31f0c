#!/usr/bin/env bats
# The tests of the examples, under the suite's bpftrace. They trace copies of this machine's default
# builds, which run on a later Debian too.

load ../distro

# lend LANGUAGE: its build at the same path in the root, and known to the home /root/builds.
lend() {
	local root=$PACKAGES_DIR/roots/kit prefix tree id
	prefix=$("$PROBESMITH" prefix "$1")
	tree=$("$PROBESMITH" prefix --tree "$1")
	id=$(basename "${tree%/source}")
	rm -rf "${root:?}$prefix"
	mkdir -p "$root$prefix"
	cp -aT "$prefix" "$root$prefix"
	ln -s "$prefix" "$root/root/builds/names/$id"
	install -D "$tree/../done.compile" "$root/root/builds/trees/$id/done.compile"
	install -D "$tree/mini$1" "$root/root/builds/trees/$id/source/mini$1"
}

setup_file() {
	build_kit
	rm -rf "$PACKAGES_DIR/roots/kit/root/builds"
	mkdir -p "$PACKAGES_DIR/roots/kit/root/builds/names"
	lend perl
	lend ruby
	echo "# $(as root kit bpftrace --version)" >&3
}

# passes NAME: every test of tests/examples/NAME.bats does.
passes() {
	run -0 as root kit env CI=true PROBESMITH_HOME=/root/builds \
		bats --tap --print-output-on-failure "probesmith/tests/examples/$1.bats"
	assert_equal "1..$(grep -c '^ok ' <<<"$output")" "${lines[0]}"
}

@test 'each job gives the right report' { passes jobs; }
@test 'the launcher finds its tracer and its target' { passes launcher; }
@test 'a report is whole, or says that it is not' { passes losses; }
@test 'what releases of bpftrace do differently makes no difference' { passes releases; }
@test 'a traced command meets signals as it would alone' { passes signals; }

# The launcher chooses the limits and the options. By hand, a script meets the release's own defaults.
@test 'each script attaches when it is run as its usage line says' {
	run -0 as root kit env PROBESMITH_HOME=/root/builds probesmith/tests/distros/by-hand
	assert_equal "$(grep -c '^attached: ' <<<"$output")" "$(find "$TOP_SRCDIR/examples/bpftrace" -name '*.bt' | wc -l)"
}
