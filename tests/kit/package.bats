#!/usr/bin/env bats
# The kit's own Debian package.

load ../helpers/common

@test 'make deb gives a package that lintian accepts, with all that make install has' {
	need_program dh lintian
	unset MAKEFLAGS MFLAGS MAKELEVEL
	rm -rf "$TOP_BUILDDIR/packages"
	PROBESMITH_HOME=$BATS_TEST_TMPDIR/home DEB_BUILD_OPTIONS=nocheck make -s -C "$TOP_BUILDDIR" deb
	lintian --fail-on error,warning "$TOP_BUILDDIR"/packages/*.changes

	cd "$BATS_TEST_TMPDIR"
	dpkg-deb --extract "$TOP_BUILDDIR"/packages/probesmith_*.deb packaged
	make -s -C "$TOP_BUILDDIR" install DESTDIR="$PWD/installed" datadir=/usr/share
	diff -r {packaged,installed}/usr/share/probesmith
	# The pages link to each other, so they keep their folders and are not compressed.
	diff -r {packaged/usr/share/doc/probesmith,"$(find installed -type d -path '*/doc/probesmith')"}/docs
	[[ -s packaged/usr/share/bash-completion/completions/probesmith ]]
	assert_equal "$(packaged/usr/bin/probesmith --help)" "$("$PROBESMITH" --help)"
}
