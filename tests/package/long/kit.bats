#!/usr/bin/env bats
# The kit, installed three ways with its source gone, builds and traces an interpreter. Each build goes
# where a version manager looks. None is optimised, which halves the time.

load ../roots

kit_dependencies() {
	grep -v '^#' "$TOP_SRCDIR/build/deps/kit"
}

from_deb() {
	local recommended
	root_with_kit from-deb
	read -ra recommended < <(dpkg-deb --field "$SHARED"/kit/probesmith_*.deb Recommends | tr -d ,)
	apt_install from-deb "${recommended[@]}"
	as user from-deb probesmith build perl -j "$JOBS" --prefix perl5/perlbrew/perls/5.40.1-probesmith -- -Doptimize=-O0
}

# install_from ROOT FOLDER
install_from() {
	as user "$1" env -C "$2" sh -ec "./configure CFLAGS=-O0; make -j$JOBS"
	as root "$1" make -C "/home/user/$2" install
	as root "$1" rm -r "/home/user/$2"
}

from_tarball() {
	local needs
	once tarball make_tarball
	fresh_root from-tarball
	mapfile -t needs < <(kit_dependencies | grep -vxE 'autoconf|automake|libtool')
	apt_install from-tarball "${needs[@]}"
	as user from-tarball sh -ec 'mkdir kit; tar -C kit --strip-components=1 -xf /shared/dist/*'
	install_from from-tarball kit
	as user from-tarball probesmith build ruby -j "$JOBS" --prefix .rbenv/versions/3.3.14-sondé -- optflags=-O0
}

from_git() {
	local needs
	fresh_root from-git
	mapfile -t needs < <(kit_dependencies)
	apt_install from-git "${needs[@]}"
	clone_into from-git
	as user from-git env -C probesmith autoreconf -i
	install_from from-git probesmith
	as user from-git probesmith build perl@5.36 -j "$JOBS" --prefix .plenv/versions/5.36.0-probesmith -- -Doptimize=-O0
}

@test 'from its .deb, with what that recommends: a Perl that perlbrew runs, and that builds an XS module' {
	local perl=/home/user/perl5/perlbrew/perls/5.40.1-probesmith/bin/perl
	once from-deb from_deb
	assert_traces from-deb perl "$perl"
	assert_builds_extension user from-deb perl "$perl"
	apt_install from-deb perlbrew
	as user from-deb perlbrew init
	assert_contains "$(as user from-deb perlbrew list)" 5.40.1-probesmith
	# shellcheck disable=SC2016 # Perl.
	assert_equal "$(as user from-deb perlbrew exec -q --with 5.40.1-probesmith perl -e 'print $^X')" "$perl"
}

@test 'from the tarball: a Ruby whose prefix is not ASCII, that rbenv runs, and that builds a gem' {
	local ruby=/home/user/.rbenv/versions/3.3.14-sondé/bin/ruby
	once from-tarball from_tarball
	assert_traces from-tarball ruby "$ruby"
	assert_builds_extension user from-tarball ruby "$ruby"
	as user from-tarball env LC_ALL=C "$ruby" -ropenssl -rrake -e ''
	apt_install from-tarball rbenv
	assert_contains "$(as user from-tarball rbenv versions)" 3.3.14-sondé
	assert_equal "$(as user from-tarball env RBENV_VERSION=3.3.14-sondé rbenv exec ruby -e 'print RbConfig.ruby')" "$ruby"
}

@test 'from a git clone: a Perl in the folder of plenv' {
	once from-git from_git
	assert_traces from-git perl /home/user/.plenv/versions/5.36.0-probesmith/bin/perl
}
