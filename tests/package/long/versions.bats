#!/usr/bin/env bats
# The .debs of the versions that are not the defaults.

load ../debs

check_version() {
	assert_lintian_is_quiet "$1"
	assert_autopkgtests_pass "$1"
}

@test 'ruby@2.7: lintian has no error or warning, and the autopkgtests pass' {
	check_version ruby@2.7
}

@test 'ruby@3.4: lintian has no error or warning, and the autopkgtests pass' {
	check_version ruby@3.4
}

@test 'perl@5.42: lintian has no error or warning, and the autopkgtests pass' {
	check_version perl@5.42
}

@test 'perl@5.32: lintian has no error or warning, and the autopkgtests pass' {
	check_version perl@5.32
}

@test 'ruby@3.1: lintian has no error or warning, and the autopkgtests pass' {
	check_version ruby@3.1
}

@test 'perl@5.36: lintian has no error or warning, and the autopkgtests pass' {
	check_version perl@5.36
}

@test 'all eight versions install together, and each is traced' {
	local spec specs=(perl ruby perl@5.{32,36,42} ruby@{2.7,3.1,3.4}) command commands
	for spec in "${specs[@]}"; do once "deb-$spec" build_first "$spec"; done
	root_with_kit together
	as root together sh -ec "apt-get install -qy $(printf '/shared/deb-%s/*.deb ' "${specs[@]}")"
	mapfile -t commands < <(cd "$PACKAGES_DIR/roots/together/usr/bin" && ls -- *-probesmith)
	assert_equal "${#commands[@]}" 8
	for command in "${commands[@]}"; do assert_traces together "${command%%[0-9]*}" "$command"; done
}
