#!/usr/bin/env bats
# Getting Debian's fixes, from a signed archive on this machine.

load packaging

setup_file() {
	need_program gpg apt-get dpkg-buildpackage
	export GNUPGHOME=$BATS_FILE_TMPDIR APT_CONFIG=$BATS_FILE_TMPDIR/apt.conf
	gpg --quiet --batch --passphrase '' --quick-generate-key archive@probesmith.invalid ed25519 3>&-
	gpg --export >"$GNUPGHOME/archive.gpg"
	echo "Dir::Etc::trusted \"$GNUPGHOME/archive.gpg\";" >"$APT_CONFIG"
}

teardown_file() {
	gpgconf --kill gpg-agent
}

checksum_line() {
	echo " $(sum_of "$1") $(stat -c %s "$1") $2"
}

# publish ARCHIVE SUITE REVISION [TARBALL]
publish() {
	local index=$1/dists/$2/main/source/Sources name=perl_5.40.1-$3.debian.tar.xz
	mkdir -p "${index%/*}"
	debian_tarball "$1/pool" "$3"
	printf '%s\n' 'Package: perl' 'Binary: perl' "Version: 5.40.1-$3" 'Directory: pool' Checksums-Sha256: \
		"$(checksum_line "${4:-$TARBALL}" perl_5.40.1.orig.tar.xz)" "$(checksum_line "$1/pool/$name" "$name")" '' >>"$index"
	printf '%s\n' "Suite: $2" 'Components: main' "Date: $(date -Ru)" SHA256: "$(checksum_line "$index" main/source/Sources)" |
		gpg --clearsign >"$1/dists/$2/InRelease"
}

use_archive() {
	publish site/debian stable 2
	publish site/debian-security stable-security 2+deb1u10
	serve site
	export PROBESMITH_DEBIAN_MIRROR=$SERVER/debian
}

source_package() {
	probesmith package deb perl --source-only --outdir out "$@"
}

@test "all of Debian's series is taken, but for what serves only its own build" {
	source_package
	assert_equal "$(packaged_series out)" "$(echo debian/{debian-urgent,fixes-quiet}.diff \
		probesmith/{greeting,providers}.patch patchlevel.patch)"
}

@test 'the cache is used until --refresh, which finds the security update' {
	use_archive
	run -0 source_package
	assert_contains "$output" "Debian's perl 5.40.1-1"
	assert_equal "$(sed 1d requests)" ''
	run -0 source_package --refresh
	assert_contains "$output" "Debian's perl 5.40.1-2+deb1u10"
	refute_contains "$output" warning
	PROBESMITH_DEBIAN_MIRROR=none run -0 source_package
	assert_contains "$output" "Debian's perl 5.40.1-2+deb1u10"
}

@test 'an update that arrives damaged, or is made from another tarball, is passed over with a warning' {
	use_archive
	debian_tarball other 3
	cp other/* site/debian-security/pool/perl_5.40.1-2+deb1u10.debian.tar.xz
	echo damage >>site/debian-security/pool/perl_5.40.1-2+deb1u10.debian.tar.xz
	publish site/debian-security stable-security 9 other/*
	run -0 source_package --refresh
	assert_contains "$output" 'lists 5.40.1-2+deb1u10 but did not deliver' 'moved on to 5.40.1-9' \
		$'Debian\'s perl 5.40.1-2\n'
}

@test 'an archive with an unknown signature gives no fixes, and then no package' {
	use_archive
	rm -r "$FIXES"
	APT_CONFIG=/dev/null run -1 source_package
	assert_contains "$output" NO_PUBKEY "cannot get Debian's fixes" --no-fixes
	[[ ! -e out ]]
}

@test 'with no archive and no cache, only --no-fixes makes a package' {
	rm -r "$FIXES"
	run -1 source_package
	assert_contains "$output" "$FIXES" --no-fixes
	greeting_patch "$KIT/patches/perl/greeting.patch" stock patched
	source_package --no-fixes
	assert_contains "$(tar -xOf out/*.debian.tar.xz debian/changelog)" "none of Debian's fixes"
}
