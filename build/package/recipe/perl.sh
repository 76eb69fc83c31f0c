# shellcheck shell=bash disable=SC2034
# What a package of Perl needs beyond a plain build. ruby.sh has the same names.

HOMEPAGE=https://www.perl.org/
LICENSE='(GPL-1.0-or-later OR Artistic-1.0-Perl) AND BSD-2-Clause'
LICENSE_FILES='Artistic Copying'
DEVELOPMENT_FILES=('lib/*/*/CORE/*.h')

set_package_environment() {
	# MakeMaker would give modules a RUNPATH to the system's own library folder.
	export MAKEFLAGS="${MAKEFLAGS-} LD_RUN_PATH="
	# Use the system's zlib and bzip2, which get its security updates.
	export BUILD_ZLIB=False ZLIB_INCLUDE=/usr/include ZLIB_LIB=/usr/lib
	export BUILD_BZIP2=0 BZIP2_INCLUDE=/usr/include BZIP2_LIB=/usr/lib
}

package_groups() {
	:
}

set_package_arguments() {
	CONFIGURE_ARGS=("-Doptimize=${CFLAGS:--O2 -g}" "-Accflags=${CPPFLAGS-}" "-Aldflags=${LDFLAGS-}"
		"-Dlddlflags=-shared ${LDFLAGS-}" "-Dsiteprefix=$SITE" "-Dsitelib=$SITE/lib" "-Dsitearch=$SITE/arch"
		-Dinc_version_list=none)
	# Configure would record who built it, where and when; perlbug takes its date from patchlevel.h.
	cat >config.over <<-END
		cf_time='$(date -d "@$SOURCE_DATE_EPOCH")'
		cf_by=probesmith cf_email=root@localhost perladmin=root@localhost
		myhostname=localhost mydomain='' osvers=generic myuname="\$osname localhost"
	END
	touch -d "@$SOURCE_DATE_EPOCH" patchlevel.h
}

step_test() {
	run make test_harness_notty 'TEST_FILES=base/*.t cmd/*.t comp/*.t'
}

tidy_install() {
	local link
	find "$STAGED" -name .packlist -delete
	# A module is no script, even if it starts like one.
	find "$STAGED" -name '*.pm' -exec chmod -x {} +
	# These are hard links, which stripping and sed turn into second copies.
	for link in "$STAGED"/bin/perl5.*; do [[ ! -f $link ]] || ln -sf perl "$link"; done
	[[ ! -f $STAGED/bin/perlthanks ]] || ln -sf perlbug "$STAGED/bin/perlthanks"
}
