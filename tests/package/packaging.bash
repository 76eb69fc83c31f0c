# shellcheck shell=bash
# The harness's tiny Perl, with what a package needs besides, and a Debian package of it.

load ../harness/fixture

# shellcheck disable=SC2034
FIXTURE_EXTRAS=make_packageable PACKAGE=perl5.40-probesmith

# shellcheck disable=SC2016 # make's own syntax.
make_packageable() {
	echo 'The terms.' | tee "$1/Artistic" >"$1/Copying"
	chmod u+w "$1/rules.mk"
	printf '%s\n' '#!/usr/bin/perl' '1;' >"$1/Module.pm"
	sed -i -e 's/cp environment /cp /' -e '/install-arguments/c\
	install -D -m 444 Module.pm $(DESTDIR)$(PREFIX)/lib/5.40.1/Module.pm\
	install -D -m 444 greeting.h $(DESTDIR)$(PREFIX)/lib/5.40.1/arch/CORE/greeting.h' "$1/rules.mk"
}

# added_file_patch FILE NAME [HEADER]
added_file_patch() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "Description: ${3:-Add $2}" '--- /dev/null' "+++ b/$2" '@@ -0,0 +1 @@' '+added' >"$1"
}

# debian_tarball FOLDER REVISION: Debian's series has a fix that ours depends on, and patches of each other kind.
debian_tarball() {
	local work
	work=$(mktemp -d)
	added_file_patch "$work/debian/patches/debian/layout.diff" layout
	added_file_patch "$work/debian/patches/debian/urgent.diff" urgent 'Fix CVE-2000-0001'
	added_file_patch "$work/debian/patches/fixes/metaconfig.diff" regen-configure/unit
	greeting_patch "$work/debian/patches/fixes/quiet.diff" stock fixed
	printf '%s\r\n' '# A comment' debian/{layout,urgent}.diff fixes/{metaconfig,quiet}.diff >"$work/debian/patches/series"
	mkdir -p "$1"
	tar -C "$work" -caf "$1/perl_5.40.1-$2.debian.tar.xz" debian
}

setup() {
	setup_fixture
	unset DEBFULLNAME DEBEMAIL SOURCE_DATE_EPOCH "${!DEB_@}"
	echo 'suite perl 5.40.1 stable stable-security' >>"$KIT/build/versions"
	sed -i /^perl-pkg/d "$KIT/build/deps/interpreters"
	greeting_patch "$KIT/patches/perl/greeting.patch" fixed patched
	FIXES=$PROBESMITH_HOME/downloads/debian/perl-5.40.1
	debian_tarball "$FIXES" 1
}

# packaged_series FOLDER: the series of the source package there, on one line.
packaged_series() {
	tar -xOf "$1"/*.debian.tar.xz debian/patches/series | xargs
}
