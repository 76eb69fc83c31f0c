#!/usr/bin/env bats
# The README's first command, by a user with sudo on a fresh Debian 12.

load ../roots

demo() {
	fresh_root demo
	allow_sudo demo
	clone_into demo
	as user demo probesmith/build/demo
}

@test 'build/demo installs what it needs and builds both; then, with root, it traces them' {
	once demo demo
	assert_contains "$(<"$PACKAGES_DIR/logs/demo.log")" 'needs root' class_changed
	run -0 as root demo env HOME=/home/user /home/user/probesmith/build/demo
	assert_contains "$output" 'is up to date' '-> foo (-e:1)' Pod::Simple class_changed
}
