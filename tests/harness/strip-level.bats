#!/usr/bin/env bats
# Where the files of a user's patch land, however its names are written.

load ../package/packaging

# shellcheck disable=SC2034
FIXTURE_EXTRAS=add_folders

add_folders() {
	mkdir -p "$1/lib/deep"
	echo text | tee "$1"/{,lib/,lib/deep/}README >/dev/null
}

# adding OLD NEW, changing OLD NEW: a patch's text.
adding() {
	printf '%s\n' "--- $1" "+++ $2" '@@ -0,0 +1 @@' '+mine'
}

changing() {
	printf '%s\n' "--- $1" "+++ $2" '@@ -1 +1 @@' '-text' '+mine'
}

# Apply my.patch to a new source as a build does, and print the files that hold its line.
landing() {
	rm -rf source
	make_source source perl 5.40.1
	# shellcheck disable=SC2016
	bash -euo pipefail -O inherit_errexit -c 'KIT=$1 WORK=$PWD INTERPRETER=perl RELEASE=5.40.1 SOURCE=
		. "$KIT/build/lib/common.sh"; load lib/{runner,series,strip-level}
		cd source; apply_user_patch "$WORK/my.patch" >/dev/null; grep -rl ^mine | sort' - "$KIT"
}

@test 'a file lands where the patch means, at any strip level' {
	local kind old new expected stamp=$'\t2026-01-02 03:04:05.000000000 +0000'
	while IFS='|' read -r kind old new expected; do
		"$kind" "${old/@/$stamp}" "${new/@/$stamp}" >my.patch
		run -0 landing
		assert_equal "$old $new: $output" "$old $new: $expected"
	done <<-'END'
		adding|/dev/null|lib/Mine.pm|lib/Mine.pm
		adding|/dev/null|lib/new/Mine.pm|lib/new/Mine.pm
		adding|/dev/null|mine.c|mine.c
		adding|/dev/null|./lib/Mine.pm|lib/Mine.pm
		adding|lib/Mine.pm.orig@|lib/My file.pm@|lib/My file.pm
		adding|lib.orig/Mine.pm|lib/Mine.pm|lib/Mine.pm
		adding|/dev/null|b/lib/Mine.pm|lib/Mine.pm
		adding|/dev/null|b/new/Mine.pm|new/Mine.pm
		adding|/dev/null|"b/lib/\303\251.pm"|lib/é.pm
		adding|orig/mine.c@|work/mine.c@|mine.c
		adding|/dev/null|work/lib/Mine.pm|lib/Mine.pm
		adding|/dev/null|perl-5.40.1/mine.c|mine.c
		adding|/dev/null|b/perl-5.40.1/lib/Mine.pm|lib/Mine.pm
		adding|/dev/null|/home/me/perl-5.40.1/lib/Mine.pm|lib/Mine.pm
		changing|lib/README|lib/README|lib/README
		changing|lib/deep/README.orig|lib/deep/README|lib/deep/README
		changing|a/lib/README|b/lib/README|lib/README
		changing|orig/README|lib2/README|README
		changing|old/perl-5.40.1/README|new/perl-5.40.1/README|README
	END
}

@test 'so it does from a context diff, with Windows line ends and a byte order mark, or with no last newline' {
	printf '%s\n' '*** /dev/null' '--- lib/Mine.pm' '***************' '*** 0 ****' '--- 1 ----' '+ mine' >my.patch
	assert_equal "$(landing)" lib/Mine.pm
	adding /dev/null lib/Mine.pm | sed -e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/' >my.patch
	assert_equal "$(landing)" lib/Mine.pm
	printf %s "$(adding /dev/null lib/Mine.pm)" >my.patch
	assert_equal "$(landing)" lib/Mine.pm
}

@test 'one file shows the level for all, and names that leave it open are refused' {
	{ adding /dev/null new/Mine.pm && changing lib/README lib/README; } >my.patch
	assert_equal "$(landing | xargs)" 'lib/README new/Mine.pm'

	adding /dev/null new/Mine.pm >my.patch
	run -1 landing
	assert_contains "$output" "adds 'new/Mine.pm', which could mean just that (-p0) or 'Mine.pm' (-p1)" 'a/PATH and b/PATH'
	[[ ! -e source/Mine.pm && ! -e source/new ]]

	{ adding /dev/null lib/Mine.pm && changing a/README b/README; } >my.patch
	run -1 landing
	assert_contains "$output" 'start from different folders'
}

@test 'a build says where it put a new file of a -p0 patch' {
	adding /dev/null lib/Mine.pm >my.patch
	run -0 probesmith build perl --stock --keep --patch my.patch
	assert_contains "$output" 'my.patch, applied with -p0, added: lib/Mine.pm'
	assert_equal "$(cd "$(probesmith prefix --tree perl-stock)" && grep -rl ^mine)" lib/Mine.pm
}

@test "a package's series has a -p0 patch as -p1" {
	need_program dpkg-buildpackage
	{
		echo 'Description: Mine'
		adding /dev/null $'lib/My file.pm\t'
		changing lib/README lib/README
		printf '%s\n' '--- lib/deep/README' '+++ /dev/null' '@@ -1 +0,0 @@' '-text'
	} >my.patch
	adding /dev/null b/second >other.patch
	probesmith package deb perl --source-only --outdir out --patch my.patch --patch other.patch
	dpkg-source -x out/*.dsc unpacked
	cd unpacked
	assert_equal "$(grep -rl --exclude-dir=.pc ^mine | sort | paste -sd '|')" 'lib/My file.pm|lib/README|second'
	[[ ! -e lib/deep/README ]]
	assert_equal "$(head -n 1 debian/patches/local/01-my.patch)" 'Description: Mine'
	cmp ../other.patch debian/patches/local/02-other.patch
}
