#!/usr/bin/env bats
# What `probesmith package image` refuses, and that it does so before it builds. `make check-image` makes images.

load ../helpers/common

setup() {
	need_program mmdebstrap umoci dpkg-shlibdeps
	cd "$BATS_TEST_TMPDIR" || return
	mkdir mirror 'my debs'
	export PROBESMITH_HOME=$PWD/home PROBESMITH_DEBIAN_MIRROR=file://$PWD/mirror PROBESMITH_UPSTREAM_MIRROR=none
	unset DEBFULLNAME DEBEMAIL SOURCE_DATE_EPOCH
	ARCHITECTURE=$(dpkg --print-architecture)
}

teardown() {
	[[ ! -e out ]]
}

image() {
	"$PROBESMITH" package image "$@"
}

# make_deb PACKAGE VERSION: an empty one, in 'my debs'.
make_deb() {
	install -d deb/DEBIAN
	printf '%s\n' "Package: $1" "Version: $2" "Architecture: $ARCHITECTURE" 'Maintainer: a <a@b.invalid>' \
		'Description: empty' >deb/DEBIAN/control
	dpkg-deb --build deb 'my debs' >/dev/null
}

@test 'a wrong command line is a usage error' {
	local words
	while IFS='|' read -ra words; do
		# shellcheck disable=SC2086 # A list of arguments.
		run -2 "$PROBESMITH" package ${words[0]}
		assert_contains "$output" "${words[1]}"
	done <<-'END'
		oci perl --outdir out|image, deb or rpm
		image --outdir out|Give a SPEC
		image perl|--outdir
		image probesmith --outdir out|make static
		image perl --outdir out --source-only|unknown option '--source-only'
		image perl --outdir out --suite ../x|such as trixie
		image perl --outdir out --debs mirror --no-fixes|as they are
		image perl --outdir out --debs mirror -- -Uusethreads|as they are
		image perl --outdir out --suite trixie -- -Dprefix=/usr|prefix of its own
		deb perl --outdir out --suite trixie|unknown option '--suite'
	END
}

@test 'missing tools are named with their packages' {
	mkdir path
	ln -s /usr/bin/* path
	rm path/{mmdebstrap,umoci}
	PATH=$PWD/path run -1 image perl --outdir out
	assert_contains "$output" 'apt-get install mmdebstrap umoci'
}

@test 'with no mirror, the Containerfile is the way' {
	PROBESMITH_DEBIAN_MIRROR=none run -1 image perl --outdir out
	assert_contains "$output" PROBESMITH_DEBIAN_MIRROR Containerfile
}

@test '--debs must hold both packages of that release, whole' {
	local command=(image perl@5.40.1 --outdir out --suite trixie --debs) headers
	run -1 "${command[@]}" absent
	assert_contains "$output" "cannot read the folder 'absent'"

	make_deb perl5.40-probesmith 5.40.0+ps0.1.0-1
	run -1 "${command[@]}" 'my debs'
	assert_contains "$output" "no .deb of perl5.40-probesmith 5.40.1 for $ARCHITECTURE" 'package deb perl@5.40.1'

	make_deb perl5.40-probesmith 5.40.1+ps0.1.0-9
	make_deb perl5.40-probesmith-dev 5.40.1+ps0.1.0-9
	make_deb perl5.40-probesmith 5.40.1+ps0.1.0-10
	headers="my debs/perl5.40-probesmith-dev_5.40.1+ps0.1.0-10_$ARCHITECTURE.deb"
	run -1 "${command[@]}" 'my debs'
	assert_contains "$output" "$headers' is missing"

	echo '!<arch>' >"$headers"
	run -1 "${command[@]}" 'my debs'
	assert_contains "$output" "$headers' is damaged"
}

@test 'a mirror without the suite stops the run at its first stage, and its password is not shown' {
	need_root
	make_deb perl5.40-probesmith 5.40.1+ps0.1.0-1
	make_deb perl5.40-probesmith-dev 5.40.1+ps0.1.0-1
	perl "$TOP_SRCDIR/tests/harness/server.pl" mirror >server.out 3>&- &
	local server=$!
	wait_until test -s server.out
	PROBESMITH_DEBIAN_MIRROR=http://me:sesame@127.0.0.1:$(head -n 1 server.out)/debian \
		run image perl@5.40.1 --outdir out --suite trixie --debs 'my debs'
	kill "$server"
	assert_equal "$status" 1
	assert_contains "$output" 'the mirror stage failed' 'cannot make a root of Debian trixie' 404 --suite
	refute_contains "$output$(cat home/logs/*)" sesame
}

@test "a root forgets the machine's mirror, proxy and name servers" {
	mkdir -p root/{etc/apt/{apt.conf.d,sources.list.d},var/lib/apt/lists,usr/share/doc/apt/examples}
	echo 'URIs: http://archive.invalid/debian/' >root/usr/share/doc/apt/examples/debian.sources
	echo private | tee root/etc/{hostname,resolv.conf,apt/{apt.conf.d/99mmdebstrap,sources.list{,.d/0000main.list}}} \
		>root/var/lib/apt/lists/mirror_Packages
	"$TOP_SRCDIR/build/package/image/forget-machine" root trixie trixie-security
	run -1 grep -r private root
	assert_equal "$(<root/etc/apt/sources.list)" 'deb http://archive.invalid/debian trixie main
deb http://archive.invalid/debian-security trixie-security main'
}
