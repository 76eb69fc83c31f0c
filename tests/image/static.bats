#!/usr/bin/env bats
# probesmith-static needs no file but itself.

load ../helpers/common

# Its libdw.a calls functions that none of its libraries has.
has_broken_elfutils() {
	[[ $(pkg-config --modversion libdw) == 0.192 ]]
}

setup_file() {
	has_broken_elfutils || env -u MAKEFLAGS -u MFLAGS make -s -C "$TOP_BUILDDIR" probesmith-static ||
		skip_or_fail 'the static libraries are not installed'
}

setup() {
	! has_broken_elfutils || skip 'elfutils 0.192 cannot be linked statically'
	need_root
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p root/{proc,etc}
	cp "$TOP_BUILDDIR/probesmith-static" root/probesmith
}

teardown() {
	[[ -z ${TARGET-} ]] || kill "$TARGET"
}

# alone ARGS...: in a root that has only it and /proc.
alone() {
	unshare --mount-proc="$PWD/root/proc" chroot ${AS:+"--userspec=$AS:$AS"} root /probesmith "$@"
}

# start COMMAND...: until it prints something.
start() {
	"$@" >ready 3>&- &
	TARGET=$!
	wait_until test -s ready
}

@test 'alone in a root, it samples and counts a process that is outside' {
	need_perl
	# shellcheck disable=SC2016 # Perl.
	start "$PERL_BIN" -e 'sub spin { my $n; $n++ for 1 .. 10000 } syswrite STDOUT, "ready"; spin() while 1'
	run -0 alone profile -p "$TARGET" -d 0.5
	assert_contains "$output" main::spin
	run -0 alone calls -p "$TARGET" -d 0.5
	assert_contains "$output" main::spin meter
}

@test "it reads a name in UTF-16 without the C library's modules" {
	need_ruby
	start "$RUBY_BIN" -e 'name = "cr\u00e8me".encode("UTF-16LE")
		Object.define_method(name) { STDOUT.syswrite("ready"); sleep }; send(name)'
	run -0 alone stack -p "$TARGET" --format json
	assert_contains "$output" crème
}

@test "it names a user from the root's own file, whatever nsswitch.conf says" {
	need_perl
	start "$PERL_BIN" -e 'syswrite STDOUT, "ready"; sleep'
	echo 'passwd: ldap' >root/etc/nsswitch.conf
	echo 'boss:x:0:0::/:/bin/sh' >root/etc/passwd
	AS=$ORDINARY_ID run -1 alone stack -p "$TARGET"
	assert_contains "$output" 'belongs to the user boss'
}

@test "without the kit's table of versions, it does not call a version unsupported" {
	local minor
	minor=$(/usr/bin/perl -e 'printf "%vd", $^V')
	start /usr/bin/perl -e 'syswrite STDOUT, "ready"; sleep'
	run -1 alone calls -p "$TARGET" -d 0.1
	assert_contains "$output" "probesmith build perl@${minor%.*}"
}
