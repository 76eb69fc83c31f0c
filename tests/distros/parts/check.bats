#!/usr/bin/env bats
# The README's second command, in a root that has only what it installs itself.

load ../distro

@test 'build/check installs what it needs, and passes' {
	sharing_root check root
	check_out check /root
	logged check as root check "${SHARING[@]}" CI=true probesmith/build/check
	assert_contains "$(log_of check)" ' passed, 0 failed, '
	assert_equal "$(grep '^SKIP: ' <(log_of check) | grep -vE "this system's Ruby has no probes|elfutils 0.192")" ''
}
