#!/usr/bin/env bats
# What is particular to Ruby's series. tests/harness/series.bats has the rules for both languages.

load ../helpers/common

setup() {
	cd "$TOP_SRCDIR/patches/ruby" || return
}

@test 'the provider files come before every patch' {
	assert_equal "$(grep -m 1 '^[a-z]' series)" providers.patch
}

@test 'make knows what depends on each file that we add' {
	local added known
	added=$(awk '!/^#/ && $2 !~ /^probes/ { print $2 }' "$TOP_SRCDIR/providers/ruby/files" | sort)
	known=$(sed -n 's/^+.*(OBJEXT): {.(VPATH)}//p' ./*.patch ./*/*.patch | sort -u)
	assert_contains "$added" vm_probes.c
	assert_equal "$known" "$added"
}
