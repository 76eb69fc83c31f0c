#!/usr/bin/env bats
# probes and verify, on files and processes that are not builds of ours.

load cli

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

both_refuse() {
	refuses 1 "$1" probes "$2"
	refuses 1 "$1" verify "$2"
}

@test "an interpreter without probes is named, with the remedy" {
	both_refuse 'has no probes|probesmith build perl' /usr/bin/perl
}

@test "upstream's provider is listed with its own arguments, and fails verify" {
	build_fixture 'é perl' -no-pie
	run -0 --separate-stderr "$PROBESMITH" probes 'é perl'
	assert_equal "$output" 'PROVIDER  PROBE                SITES  ARGUMENTS
perl      sub-entry                1  name, file, line, package
perl      sub-return               1  name, file, line, package'
	refuses 1 "only upstream's provider|probesmith build perl" verify 'é perl'
}

@test "verify names missing and incomplete probes" {
	build_fixture perl -DWITH_DIE
	refuses 1 'xs-entry is missing|sub-entry has too few arguments' verify ./perl
}

@test "probes that only a native DTrace can read are listed, and checked for presence" {
	local section
	sed -n 's/^ *probe \([a-z_]*\).*/\1/p' "$TOP_SRCDIR/providers/perl/perldtrace.d" |
		sed 's/__/-/g' | tr '\n' '\0' >names
	for section in .SUNW_dof .note.usdt; do
		objcopy --add-section "$section=names" /usr/bin/perl perl
		run -0 "$PROBESMITH" probes ./perl
		assert_contains "$output" 'perl      xs-entry' 'dtrace -l'
		assert_equal "$("$PROBESMITH" probes --library ./perl)" "$(realpath perl)"
		run -0 "$PROBESMITH" verify ./perl
		assert_contains "$output" 'All 10 probes are present' 'only DTrace can enable them'
	done
}

@test "what is not an interpreter is refused, each with its cause" {
	printf '#!/bin/sh\nexec ruby "$@"\n' >shim
	: >empty
	mkfifo fifo
	both_refuse "version manager's shim|RbConfig.ruby" ./shim
	both_refuse 'is not an ELF file' ./empty
	both_refuse 'is not a regular file' ./fifo
	both_refuse 'is not a regular file' /
	both_refuse 'does not exist' ./absent
	both_refuse 'is not a Perl or Ruby interpreter' "$PROBESMITH"
	PROBESMITH_HOME=$PWD both_refuse 'neither a file nor a build|probesmith list' absent
}

@test "truncated files and damaged notes are refused" {
	local size
	build_fixture perl
	for size in 4 63 64 1000 $(($(stat -c %s perl) - 1)); do
		head -c "$size" perl >short
		both_refuse 'damaged or truncated' ./short
	done
	printf '\10\0\0\0\377\377\377\177\3\0\0\0stapsdt\0' >note
	objcopy --update-section .note.stapsdt=note perl damaged
	both_refuse 'has damaged probe notes' ./damaged
}

@test "a missing library is named" {
	build_fixture libperl.so.0 -shared -fPIC -Dmain=run -Wl,-soname,libperl.so.0
	build_fixture perl -Wl,--no-as-needed ./libperl.so.0
	both_refuse 'needs libperl.so.0|LD_LIBRARY_PATH' ./perl
	LD_LIBRARY_PATH=$PWD run -0 "$PROBESMITH" probes --library ./perl
	assert_equal "$output" "$(realpath libperl.so.0)"
}

@test "probes -p names a missing process, and one that is no interpreter" {
	refuses 1 'there is no process 2147483647|pgrep' probes -p 2147483647
	refuses 1 'is not a Perl or Ruby interpreter' probes -p $$
}
