# shellcheck shell=bash
# An interpreter's .debs, built in the root deb-SPEC and collected in $SHARED/deb-SPEC.

load ../roots

EPOCH=SOURCE_DATE_EPOCH=1750000000

# make_builder SPEC: a root with the source in the user's cache, and only what its package asks for.
make_builder() {
	root_with_kit "deb-$1"
	apt_install "deb-$1" dpkg-dev
	as user "deb-$1" probesmith package deb "$1" --source-only --outdir source
	as root "deb-$1" sh -ec 'apt-get build-dep -qy /home/user/source/*.dsc'
	add_ccache "deb-$1"
}

# build_first SPEC
build_first() {
	once "deb-$1-root" make_builder "$1"
	as user "deb-$1" rm -rf out
	OFFLINE=yes as user "deb-$1" "${WITH_CCACHE[@]}" "$EPOCH" probesmith package deb "$1" --outdir out --keep -j "$JOBS"
	collect "deb-$1" home/user/out "deb-$1"
}

# assert_lintian_is_quiet SPEC
assert_lintian_is_quiet() {
	once "deb-$1" build_first "$1"
	lintian --fail-on error,warning "$SHARED/deb-$1"/*.changes
}

# assert_autopkgtests_pass SPEC
# shellcheck disable=SC2154 # run sets output.
assert_autopkgtests_pass() {
	once "deb-$1" build_first "$1"
	root_with_kit "autopkgtest-$1"
	apt_install "autopkgtest-$1" autopkgtest
	run -0 as root "autopkgtest-$1" sh -c "autopkgtest /shared/deb-$1/*.dsc /shared/deb-$1/*.deb -- null"
	assert_contains "$(tr -s ' ' <<<"$output")" 'verify PASS' 'extension PASS' 'fire when enabled alone'
}
