#!/usr/bin/env bats
# The README's first command, by a user with sudo, in a root that has only what it installs itself.

load ../distro

@test 'build/demo installs what it needs and builds both; then, with root, it traces them' {
	sharing_root demo user
	once sudo allow_sudo demo
	check_out demo /home/user
	logged demo as user demo "${SHARING[@]}" probesmith/build/demo
	assert_contains "$(log_of demo)" 'needs root' Pod::Simple class_changed
	logged demo-as-root as root demo "${SHARING[@]}" /home/user/probesmith/build/demo
	assert_contains "$(log_of demo-as-root)" 'is up to date' '-> foo (-e:1)' Pod::Simple class_changed
}
