#!/usr/bin/env bats
# docs/guides/packaging-debian.md, command by command: Debian 12's own perl and ruby3.1, rebuilt with our series.

load ../roots

XS_PACKAGES=(libjson-xs-perl libdbi-perl liblist-moreutils-xs-perl libcoro-perl libscope-upper-perl)
EXTENSION_PACKAGES=(ruby-msgpack ruby-ffi ruby-prof ruby-nokogiri)

# follow SECTION: the page's commands under that heading, as a user with sudo.
follow() {
	awk -v heading="## $1" '/^## / { inside = $0 == heading } inside && sub(/^    /, "")' \
		"$TOP_SRCDIR/docs/guides/packaging-debian.md" >"$SHARED/steps-$1"
	[[ -s $SHARED/steps-$1 ]]
	as user distribution rm -rf "$1"
	as user distribution mkdir "$1"
	# dpkg-buildpackage takes its number of jobs from the processors that it may use.
	as user distribution env -C "$1" DEBEMAIL=user@probesmith.invalid taskset -c "0-$((JOBS - 1))" \
		bash -ex "/shared/steps-$1"
}

prepare() {
	local root=$PACKAGES_DIR/roots/distribution libraries
	fresh_root distribution
	allow_sudo distribution
	sed -i 'p; s/^deb /deb-src /' "$root/etc/apt/sources.list"
	make -s -C "$TOP_BUILDDIR" install DESTDIR="$root"
	mapfile -t libraries < <(objdump -p "$PROBESMITH" | awk '$1 == "NEEDED" { print "*/x86_64-linux-gnu/" $2 }' |
		xargs dpkg-query --search | cut -d: -f1)
	apt_install distribution "${libraries[@]}" "${XS_PACKAGES[@]}" "${EXTENSION_PACKAGES[@]}"
	follow Tools
}

setup_file() {
	once distribution-root prepare
}

@test "Debian's perl builds with the series, and /usr/bin/perl is traced" {
	once distribution-perl follow Perl
	assert_contains "$(as root distribution dpkg-query -W perl-base)" +probesmith1
	assert_contains "$(as root distribution perl -V)" DEBPKG:fixes/CVE- DEBPKG:probesmith/providers
	assert_traces distribution perl /usr/bin/perl
}

@test "Debian's XS packages still load, and their subs are traced" {
	# shellcheck disable=SC2016 # Perl.
	run -0 as root distribution env PERL_DL_NONLAZY=1 probesmith calls --top 100000 -- \
		perl -MJSON::XS -MDBI -MList::MoreUtils::XS -MCoro -MScope::Upper \
		-e 'async { print encode_json([$_]) for 1 .. 3 }->join'
	assert_contains "$output" '[1][2][3]' JSON::XS::encode_json
	assert_contains "$(as root distribution dpkg-query -W perl-base)" +probesmith1
}

@test "Debian's ruby3.1 builds with the series, and /usr/bin/ruby is traced" {
	once distribution-ruby follow Ruby
	assert_contains "$(as root distribution dpkg-query -W libruby3.1)" +probesmith1
	assert_traces distribution ruby /usr/bin/ruby
}

@test "Debian's C extension packages still load, and their methods are traced" {
	run -0 as root distribution probesmith calls --top 100000 -- ruby -rmsgpack -rffi -rruby-prof -rnokogiri \
		-e 'p MessagePack.unpack([1, 2].to_msgpack), Nokogiri::XML("<a>text</a>").text'
	assert_contains "$output" '[1, 2]' '"text"' MessagePack::Packer
	assert_contains "$(as root distribution dpkg-query -W libruby3.1)" +probesmith1
}
