#!/usr/bin/env bats
# The manual holds together, and the man page and the completions keep up with --help.

load ../helpers/common

CHECK_LINKS=$BATS_TEST_DIRNAME/check-links

setup() {
	cd "$TOP_SRCDIR" || return
}

# options_of SUBCOMMAND: those on its usage lines, and at the start of a row of its help.
options_of() {
	"$PROBESMITH" "$1" --help | sed -nE '/^(Usage:| +probesmith )/p; s/^ +(-[-a-z0-9]+(, -[-a-z0-9]+)?).*/ \1/p' |
		{ grep -oE -- '[ []--?[a-z][-a-z0-9]*' || true; } | cut -c2-
}

@test "every link leads to a file, and to a heading if it names one" {
	run -0 "$CHECK_LINKS" {,docs/}README.md ARCHITECTURE.md docs/*/*.md
}

@test "a link to a missing file or heading would be noticed" {
	cd "$BATS_TEST_TMPDIR"
	# shellcheck disable=SC2016 # Markdown.
	printf '%s\n' "# Perl's \`die\`" '[a](#perls-die) [b](a.md#perls-die) [c](https://example.org/c.md)' \
		'[d](#die) [e](e.md)' >a.md
	run -1 "$CHECK_LINKS" a.md
	assert_equal "$output" $'a.md: #die\na.md: e.md'
}

@test "every page is installed" {
	local page
	for page in {,docs/}README.md ARCHITECTURE.md docs/*/*.md; do
		assert_contains "$(<docs/local.mk)" $'\t'"$page"
	done
}

@test "the manual's index has every page" {
	local page
	for page in docs/*/*.md; do
		assert_contains "$(<docs/README.md)" "](${page#docs/})"
	done
}

@test "the man page and the completions have every option of every subcommand" {
	local name option page offered count=0
	page=$(sed 's/\\-/-/g' docs/probesmith.1)
	for name in $("$PROBESMITH" --help | awk '/^  [a-z]/ { print $1 }'); do
		offered=$("$PROBESMITH" --complete "$name" -)
		for option in $(options_of "$name"); do
			[[ $page =~ [\ \[]${option}[^-a-z0-9] ]] || fail "the man page lacks $name $option"
			grep -qx -- "$option" <<<"$offered" || fail "$name $option is not offered"
			((++count))
		done
	done
	((count > 100)) || fail "only $count options were found"
}
