#!/usr/bin/env bats
# The kit and the default interpreters, cross-compiled in the root "cross", and the guest's files.
# shellcheck disable=SC2016 # For the inner shells.

load ../../distros/distro

CROSS=$PACKAGES_DIR/roots/cross GUEST=$PACKAGES_DIR/roots/guest

install_tools() {
	local package packages=(gcc-aarch64-linux-gnu qemu-user rustc {libstd-rust-dev,libcmocka-dev,pkgconf}:arm64)
	for package in $(packages_in kit); do
		[[ $package != @(lib*|zlib*)-dev ]] || package+=:arm64
		packages+=("$package")
	done
	as root cross sh -ec 'dpkg --add-architecture arm64; apt-get update'
	apt_install cross "${packages[@]}"
}

# This machine's builds run the scripts of the same releases' builds.
lend_native_builds() {
	local ruby
	ruby=$("$PROBESMITH" prefix ruby)
	install -D -t "$CROSS/srv/native" "$("$PROBESMITH" prefix --tree perl)/miniperl"
	mkdir -p "$CROSS$ruby"
	cp -auT "$ruby" "$CROSS$ruby"
	ln -sfn "$ruby/bin/ruby" "$CROSS/srv/native/ruby"
}

setup_file() {
	once root-cross fresh_root cross
	once tools install_tools
	# These are the same for every architecture, but the package for arm64 would bring its own Python.
	as root cross sh -ec 'cp -p /usr/include/"$(gcc -dumpmachine)"/sys/sdt*.h /usr/include/aarch64-linux-gnu/sys'
	lend_native_builds
	check_out cross /srv
}

# assert_builds WHAT PATTERN: of the executable, under /srv.
assert_builds() {
	logged "$1" as root cross /srv/probesmith/tests/aarch64/cross "$1"
	assert_contains "$(readelf --file-header "$(compgen -G "$CROSS/srv/$2")")" AArch64
}

@test 'the kit compiles for arm64 without a warning' { assert_builds kit probesmith/_build/probesmith; }
@test 'Perl builds for arm64' { assert_builds perl 'builds/installs/perl-*/bin/perl'; }
@test 'Ruby builds for arm64' { assert_builds ruby 'builds/installs/ruby-*/bin/ruby'; }

# The packages are only unpacked, since their scripts would have to be emulated.
make_guest() {
	local mirror packages=(base-files bash bats binutils bpftrace coreutils dash diffutils findutils grep jq libc-bin
		libdw1 libffi8 libjson-c5 libprotobuf-c1 libyaml-0-2 linux-image-cloud-arm64 mawk mount perl procps sed util-linux)
	mirror=$(bash -c '. "$1/build/lib/debian.sh" && debian_mirror' - "$TOP_SRCDIR")
	rm -rf --one-file-system "$GUEST"
	mmdebstrap --variant=extract --architectures=arm64 --aptopt="$PACKAGES_DIR/roots/base.apt" \
		--include="${packages[*]}" bookworm "$GUEST" "$mirror"
	ln -s mawk "$GUEST/usr/bin/awk"
	echo root:x:0:0::/root:/bin/bash >"$GUEST/etc/passwd"
	mkdir -p "$GUEST"/{mnt,srv}
}

# pack ROOT FIND-ARGUMENTS...
pack() {
	(cd "$1" && find "${@:2}" -print0 | cpio --quiet -0 -o -H newc)
}

@test "the guest's system is Debian's, with those builds in it" {
	once guest make_guest
	{
		pack "$GUEST" . -regextype egrep -regex '\./(boot|(usr/)?lib/modules|usr/share/(doc|locale|man)|var/cache)' -prune -o
		pack "$CROSS" srv/{builds,probesmith} \
			\( -name .git -o -name '*.[ao]' -o -path srv/builds/trees \) -prune -o
	} >"$PACKAGES_DIR/guest.cpio"
}
