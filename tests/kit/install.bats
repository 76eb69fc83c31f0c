#!/usr/bin/env bats
# The release tarball: that it is complete, and that what it installs stands alone.

load ../helpers/common

setup_file() {
	unset MAKEFLAGS MFLAGS MAKELEVEL
	export COPY=$BATS_FILE_TMPDIR/copy PREFIX_DIR=$BATS_FILE_TMPDIR/prefix
	make -s -C "$TOP_BUILDDIR" distdir distdir="$COPY"
	(cd "$COPY" && find . -type f | cut -c3- | LC_ALL=C sort >"$BATS_FILE_TMPDIR/distributed")
	(cd "$COPY" && ./configure -q --prefix="$PREFIX_DIR" CFLAGS=-O0 && make -s -j2 &&
		make -s install DESTDIR="$BATS_FILE_TMPDIR/root")
	mv "$BATS_FILE_TMPDIR/root$PREFIX_DIR" "$PREFIX_DIR"
	rm -rf "$COPY"
}

# List the tracked files among those paths, but for a checkout's own, in the file "tracked".
list_tracked() {
	cd "$BATS_TEST_TMPDIR" || return
	git -C "$TOP_SRCDIR" ls-files -- "$@" ':!.ci' ':!*.gitignore' ':!*.gitattributes' | LC_ALL=C sort >tracked
	grep -qx patches/perl/series tracked || fail 'git lists no patches'
}

need_checkout() {
	[[ -e $TOP_SRCDIR/.git ]] || skip_or_fail 'this is not a git checkout'
}

@test 'the tarball holds every tracked file' {
	need_checkout
	list_tracked .
	run -0 env LC_ALL=C comm -23 tracked "$BATS_FILE_TMPDIR/distributed"
	assert_equal "$output" ''
}

@test 'every patch, provider, example and part of the harness is installed' {
	need_checkout
	local file missing=()
	list_tracked patches providers examples build/{commands,lang,lib,package,stages,trial} \
		tests/perl/metered-cases.pl 'tests/perl/cases/*.pl' tests/ruby/cases \
		':!*.mk' ':!*/.*' ':!build/lib/bootstrap.sh' ':!build/lib/write-patches.pl'
	while read -r file; do
		cmp -s "$TOP_SRCDIR/$file" "$PREFIX_DIR/share/probesmith/$file" || missing+=("$file")
	done <tracked
	assert_equal "${missing[*]}" ''
}

@test 'with its source gone, the installed command finds its patches, providers and workloads' {
	need_perl
	run -0 --separate-stderr "$PREFIX_DIR/bin/probesmith" patches perl
	assert_contains "$output" '+++ b/pp_hot.c' '+++ b/perldtrace.d' 'probe xs__entry'
	"$PREFIX_DIR/bin/probesmith" verify perl
	"$PREFIX_DIR/bin/probesmith" doctor
}
