#!/usr/bin/env bats
# The README's second command, on a fresh Debian 12.

load ../roots

check() {
	fresh_root check
	git clone --quiet "file://$TOP_SRCDIR" "$PACKAGES_DIR/roots/check/root/probesmith"
	as root check env CI=true probesmith/build/check
}

@test 'build/check installs what it needs, and passes with nothing skipped' {
	once check check
	assert_contains "$(<"$PACKAGES_DIR/logs/check.log")" ' passed, 0 failed, 0 skipped'
}
