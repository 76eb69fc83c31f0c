#!/usr/bin/env bats
# The RPMs of the default Perl and Ruby and of the kit, made with Debian's rpmbuild.

load ../roots

make_builder() {
	local needs spec
	root_with_kit rpm
	mapfile -t needs < <(awk '$1 ~ /^(all|rpm|perl-pkg|ruby|ruby-pkg|yjit)$/ { print $4 }' \
		"$TOP_SRCDIR/build/deps/interpreters")
	apt_install rpm "${needs[@]}" xz-utils
	as root rpm sh -ec 'apt-get build-dep -qy /shared/kit/*.dsc'
	add_ccache rpm
	for spec in perl ruby; do as user rpm probesmith package rpm "$spec" --source-only --outdir source; done
}

# build SPEC [OPTIONS]
build() {
	once rpm-root make_builder
	as user rpm rm -rf "$1"
	OFFLINE=yes as user rpm "${WITH_CCACHE[@]}" probesmith package rpm "$@" --outdir "$1" -j "$JOBS"
	collect rpm "home/user/$1" "rpm-$1"
}

build_kit() {
	once tarball make_tarball
	build probesmith --source "/shared/dist/$(ls "$SHARED/dist")"
}

# lint SPEC
lint() {
	run -0 rpmlint --rpmlintrc "$SHARED/rpm-$1"/*.rpmlintrc "$SHARED/rpm-$1"/*.rpm
	assert_contains "$output" ' 0 errors'
}

# unpack SPEC...: into a copy of the builder, less the kit's .deb.
unpack() {
	local spec package root=$PACKAGES_DIR/roots/rpm-payload
	rm -rf --one-file-system "$root"
	cp -al "$PACKAGES_DIR/roots/rpm" "$root"
	rm -r "$root"/usr/{bin,share}/probesmith
	for spec; do
		for package in "$SHARED/rpm-$spec"/*."$(uname -m)".rpm; do
			rpm2cpio "$package" | cpio --quiet --extract --make-directories --unconditional --directory "$root"
		done
	done
}

# check_payload LANGUAGE COMMAND
check_payload() {
	once rpm-kit build_kit
	once "rpm-$1" build "$1"
	unpack probesmith "$1"
	run -0 as root rpm-payload probesmith verify "/usr/bin/$2"
	assert_contains "$output" 'fire when enabled alone'
	assert_traces rpm-payload "$1" "$2"
	assert_builds_extension user rpm-payload "$1" "$2"
	run -0 rpm -qp --provides --requires "$SHARED/rpm-$1"/*."$(uname -m)".rpm
	assert_equal "$(grep -E 'perl|ruby' <<<"$output" | grep -v "^$2")" ''
}

@test 'the kit: rpmlint has no error' {
	once rpm-kit build_kit
	lint probesmith
}

@test 'perl: rpmlint has no error' {
	once rpm-perl build perl
	lint perl
}

@test "perl: the payload runs and builds a module, and the kit's payload traces it" {
	check_payload perl perl5.40-probesmith
}

@test 'ruby: rpmlint has no error' {
	once rpm-ruby build ruby
	lint ruby
}

@test "ruby: the payload runs and builds a gem, and the kit's payload traces it" {
	check_payload ruby ruby3.3-probesmith
}
