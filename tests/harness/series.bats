#!/usr/bin/env bats
# The patches in patches/ are in order, in both languages.

load ../helpers/common

setup() {
	cd "$TOP_SRCDIR/patches" || return
	mapfile -t PATCHES < <(find . -name '*.patch' | sort)
	((${#PATCHES[@]} > 0))
}

@test 'a series lists each of its patches once, and no other' {
	local language
	for language in perl ruby; do
		assert_equal "$(grep '^[^#]' "$language/series" | sort)" \
			"$(find "$language" -name '*.patch' -printf '%f\n' | sort -u)"
	done
}

@test 'every folder is that of a supported version' {
	local folder
	for folder in */*/; do
		folder=${folder%/}
		grep -qE "^upstream +${folder/\// }\." "$TOP_SRCDIR/build/versions" || fail "$folder is no supported version"
	done
}

@test 'the kit installs every patch' {
	assert_equal "$(grep -o 'patches/[^ ]*' local.mk | sort)" "$(cd .. && find patches -mindepth 2 -type f | sort)"
}

@test 'every patch says what it does and why, and has an author and a date' {
	local patch header
	for patch in "${PATCHES[@]}"; do
		header=$(sed '/^$/q' "$patch")
		[[ $header == Description:\ ?*$'\n '?* && $header != *FIXME* ]] || fail "$patch does not say what and why"
		grep -qE '^Author: .+ <.+@.+>$' <<<"$header" || fail "$patch has no author"
		grep -qE '^Last-Update: [0-9]{4}-[0-9]{2}-[0-9]{2}$' <<<"$header" || fail "$patch has no date"
	done
}

@test 'every provider file that goes into an interpreter has a licence line' {
	local files file
	mapfile -t files < <(awk '/^[a-z]/ { print $1 }' "$TOP_SRCDIR"/providers/{perl,ruby}/files)
	assert_contains "${files[*]}" perl/mydtrace.h ruby/probes.d meter/meter.c
	for file in "${files[@]}"; do
		head -n 15 "$TOP_SRCDIR/providers/$file" | grep -qE 'SPDX-License-Identifier: \w|You may distribute under the terms' ||
			fail "providers/$file has no licence line"
	done
}
