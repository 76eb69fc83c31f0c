# Against Debian's real source: the exported series applies after Debian's own, and after those of
# Debian's fixes that builds and packages take.

load ../helpers/common

declare -gA DOCUMENT=([perl]=pod/perldtrace.pod [ruby]=doc/dtrace_probes.rdoc)

setup() {
	need_program quilt filterdiff rpmbuild
	bash -c '. "$1/build/lib/debian.sh" && debian_mirror' - "$TOP_SRCDIR" >/dev/null ||
		skip_or_fail 'apt has no Debian mirror'
	cd "$BATS_TEST_TMPDIR" || return
	export PROBESMITH_HOME=${PROBESMITH_HOME:-$TOP_BUILDDIR/home}
}

# Perl's Configure is generated from units in a second tarball, which is left out here.
push_debian_series() {
	local patch -
	set -o pipefail
	grep -v '^#' debian/patches/series >debian/names
	while read -r patch _; do
		patch=debian/patches/$patch
		if grep -aq '^+++ ./regen-configure/' "$patch"; then
			filterdiff --clean --strip-match=1 --exclude='regen-configure/*' "$patch"
		else
			cat "$patch"
		fi | patch --quiet --force -p1 --fuzz=0
	done <debian/names
}

# check_series LANGUAGE RELEASE
check_series() {
	local patch from to
	"$PROBESMITH" package rpm "$1@$2" --source-only --require-fixes --outdir package
	"$PROBESMITH" patches "$1@$2" --outdir patches
	for patch in patches/*.patch; do
		[[ $(sed '/^$/q' "$patch") =~ ^Description:\ .*Author:\ .*Last-Update:\  ]] ||
			fail "$patch lacks a description, an author or a date"
	done

	mkdir source
	cd source || return
	tar --strip-components=1 -xf "$PROBESMITH_HOME/downloads/$1"*_"$2".orig.tar.xz
	tar -xf "$(printf '%s\n' "$PROBESMITH_HOME/downloads/debian/$1-$2"/*.xz | sort -V | tail -n 1)"
	chmod -R u+w .
	push_debian_series
	QUILT_PATCHES=../patches quilt --quiltrc - push -aq --fuzz=0

	grep '^[a-z]' "$TOP_SRCDIR/providers/$1/files" >../files
	while read -r from to; do
		cmp "$TOP_SRCDIR/providers/$from" "$to"
		# Debian builds Perl in a tree of links to the files in MANIFEST.
		[[ $1 != perl ]] || grep -q "^${to}[[:space:]]" MANIFEST || fail "the series does not add $to to MANIFEST"
	done <../files
	grep -q PROBESMITH_METER "${DOCUMENT[$1]}"
}
