#!/usr/bin/env bats
# The table of subcommands, help and usage errors.

load cli

subcommands() {
	"$PROBESMITH" --help | awk '/^  [a-z]/ { print $1 }'
}

@test "--version names the package" {
	run -0 "$PROBESMITH" --version
	[[ $output =~ ^probesmith\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "every subcommand has help, under both spellings" {
	local name
	assert_contains "$(subcommands)" build probes verify example
	for name in $(subcommands); do
		run -0 "$PROBESMITH" "$name" --help
		assert_contains "$output" "probesmith $name"
		assert_equal "$("$PROBESMITH" help "$name")" "$output"
	done
}

@test "the man page has every subcommand, and every option of those written in C" {
	local name option options page
	page=$(sed 's/\\-/-/g' "$TOP_SRCDIR/docs/probesmith.1")
	assert_contains "$(subcommands)" build report
	for name in $(subcommands); do
		assert_contains "$page" ".SS $name"
	done
	for name in probes verify calls flow faults cache report stack; do
		run -0 "$PROBESMITH" "$name" --help
		options=$(grep -oE -- '[ []--[a-z][a-z0-9-]+' <<<"$output --help" | cut -c2- | sort -u)
		for option in $options; do
			[[ $page =~ ${option}[^a-z0-9-] ]] || fail "the man page lacks $name $option"
		done
	done
}

@test "usage errors give status 2 and say what is wrong" {
	refuses 2 'Usage: probesmith COMMAND'
	refuses 2 "no command 'frob'|--help" frob
	refuses 2 'give one build, file or process' probes
	refuses 2 'give one build, file or process' probes -p 1 perl
	refuses 2 'has no option --frob' probes --frob
	refuses 2 'has no option -x' verify -x
	refuses 2 '-p needs a value' probes -p
	refuses 2 "not '12x'" probes -p 12x
	refuses 2 "not '0'" probes -p 0
	refuses 2 'give one build or executable' verify a b
}

@test "control characters in an argument do not reach the terminal" {
	refuses 2 'a\x1b[2Jb' $'a\e[2Jb'
}

@test "output that cannot be written is a failure" {
	version_to_full_disk() { "$PROBESMITH" --version >/dev/full; }
	run -1 version_to_full_disk
	assert_contains "$output" 'cannot write to standard output'
}
