#!/usr/bin/env bats
# The series and their patches are in order.

load ../helpers/common

setup() {
	cd "$TOP_SRCDIR/patches/ruby" || return
}

@test "the series list every patch and no other" {
	assert_equal "$(grep -hv '^#' series-* | sort -u)" "$(printf '%s\n' *.patch | sort)"
}

@test "every patch says what it does and why" {
	local patch
	for patch in *.patch; do
		[[ $(head -n 2 "$patch") == Description:\ ?*$'\n '?* ]] || fail "$patch has no header"
	done
}

@test "the versions of a patch have one header" {
	local patch siblings
	for patch in *-[0-9].[0-9].patch; do
		siblings=("${patch%-*}"-[0-9].[0-9].patch)
		assert_equal "$(sed '/^$/q' "$patch")" "$(sed '/^$/q' "${siblings[0]}")"
	done
}
