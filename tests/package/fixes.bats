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

@test 'what was passed over is said again by each run that uses the cache' {
	use_archive
	rm site/debian-security/pool/*
	source_package --refresh
	run -0 probesmith build perl --stock
	assert_contains "$output" $'Debian\'s perl 5.40.1-2\n' 'lists 5.40.1-2+deb1u10 but did not deliver'
}

@test 'a build fetches the fixes once, and again for --refresh' {
	use_archive
	rm -r "$FIXES"
	run -0 probesmith build perl --stock
	assert_contains "$output" "Debian's perl 5.40.1-2+deb1u10"
	assert_equal "$(greeting perl-stock)" fixed
	publish site/debian-security stable-security 2+deb1u11
	run -0 probesmith build perl --stock
	assert_equal "$(stages "$output")" ''
	run -0 probesmith build perl --stock --refresh
	assert_contains "$output" "Debian's perl 5.40.1-2+deb1u11" 'is installed'
}

# assert_unfixed_package TEXT...: one is made, with a warning that has these words.
assert_unfixed_package() {
	greeting_patch "$KIT/patches/perl/greeting.patch" stock patched
	local said
	said=$(source_package 2>&1) || fail "$said"
	assert_contains "$said" "warning: cannot get Debian's fixes" "$FIXES" "$@"
	assert_contains "$(tar -xOf out/*.debian.tar.xz debian/changelog)" "none of Debian's fixes"
}

@test 'an archive with an unknown signature gives no fixes' {
	use_archive
	rm -r "$FIXES"
	APT_CONFIG=/dev/null assert_unfixed_package 'is not signed'
}

@test 'an archive whose every revision is of a later tarball does not stop a package' {
	rm -r "$FIXES"
	publish site/debian stable 9 /dev/null
	publish site/debian-security stable-security 9+deb1u1 /dev/null
	serve site
	PROBESMITH_DEBIAN_MIRROR=$SERVER/debian assert_unfixed_package 'moved on to 5.40.1-9+deb1u1'
}

@test 'nor does a machine with no archive, unless the fixes are required' {
	rm -r "$FIXES"
	run -1 source_package --require-fixes
	assert_contains "$output" "cannot get Debian's fixes"
	[[ ! -e out ]]
	assert_unfixed_package 'no Debian mirror'
	run -0 source_package --no-fixes
	refute_contains "$output" warning
}
