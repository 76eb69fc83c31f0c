#!/usr/bin/env bats
# The kit where libbpf and protobuf-c are absent.

load cli

@test "configure leaves out probes and says so, and the rest works" {
	local package
	[[ ! -e $TOP_SRCDIR/config.status ]] || skip 'a tree that is configured in place cannot be configured again'
	cd "$BATS_TEST_TMPDIR"
	mkdir packages
	for package in libelf zlib json-c cmocka libzstd; do
		! pkg-config --exists "$package" || cp "$(pkg-config --path "$package")" packages
	done
	PKG_CONFIG_LIBDIR=$PWD/packages run -0 "$TOP_SRCDIR/configure" --enable-werror --disable-dependency-tracking CFLAGS=-O0
	assert_contains "$output" 'leaving out flow, faults and --via probes' libbpf-dev 'leaving out pprof'
	MAKEFLAGS='' run -0 make
	refute_contains "$(readelf -d probesmith)" libbpf
	PROBESMITH=./probesmith refuses 1 'built without BPF|libbpf-dev' flow -- true
	PROBESMITH=./probesmith refuses 2 'built without pprof' report "$TOP_SRCDIR/tests/cli/format-1/calls.json" -o r.pprof
	./probesmith report "$TOP_SRCDIR/tests/cli/format-1/calls.json" -o r.txt
	diff "$TOP_SRCDIR/tests/cli/format-1/calls.txt" r.txt
	build_fixture perl
	run -0 ./probesmith probes ./perl
	assert_contains "$output" sub-entry
	need_perl
	run -0 ./probesmith calls -- "$PERL_BIN" -e 'sub f {} f() for 1 .. 7'
	assert_contains "$output" 'counting with the meter' '7 calls in'
}
