#!/usr/bin/env bats
# Shell completion: the candidates, and each shell's use of them.
# shellcheck disable=SC2030,SC2031

load ../cli/cli

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# offers 'KIND WORD...' WORDS-TYPED...
offers() {
	assert_equal "$("$PROBESMITH" --complete "${@:2}" | paste -sd ' ')" "$1"
}

subcommands() {
	"$PROBESMITH" --complete '' | tail -n +2
}

all_options() {
	local name
	for name in $(subcommands); do
		"$PROBESMITH" --complete "$name" -
	done
}

@test "every subcommand is offered" {
	assert_equal "$(subcommands)" "$("$PROBESMITH" --help | awk '/^  [a-z]/ { print $1 }')"
	offers 'words calls cache' ca
	offers 'words stack' help st
	offers words frob -
}

@test "every option that the C accepts, or the man page names, is offered" {
	local offered option rounds=0
	offered=$(all_options)
	for option in $(sed -nE 's/.*\{"([a-z-]+)", [a-z]+_argument.*/--\1/p' "$TOP_SRCDIR"/src/cli/*.[ch]) \
		$(sed 's/\\-/-/g' "$TOP_SRCDIR/docs/probesmith.1" | grep '^\.[BS]' | grep -oE -- '--[a-z][a-z0-9-]+'); do
		[[ $option == --version ]] || grep -qx -- "$option" <<<"$offered" || fail "$option is not offered"
		((++rounds))
	done
	((rounds > 30))
}

@test "every option that is offered is accepted" {
	local name option rounds=0
	for name in $(subcommands); do
		for option in $("$PROBESMITH" --complete "$name" - | tail -n +2); do
			PROBESMITH_HOME=$PWD run "$PROBESMITH" "$name" "$option"
			[[ $output != *'no option'* && $output != *'unknown option'* ]] || fail "$name $option: $output"
			((status < 128 && ++rounds))
		done
	done
	((rounds > 30))
}

@test "values are offered by their kind" {
	offers 'words text json folded pprof html speedscope callgrind trace prom' calls --format ''
	offers 'words cpu wall' profile --clock ''
	offers 'words function line thread' report --by ''
	offers 'words text json' stack --format ''
	offers 'words --format=json' flow --format=j
	offers 'words minor major' faults --sort m
	offers 'words major minor misses' report --sort m
	offers 'words bpftrace dtrace systemtap' example subs -t ''
	offers 'words slow-subs' example slow-s
	offers 'words ruby@2.7.4' build ruby@2
	offers directories build perl --prefix ''
	offers files calls -o ''
	offers words calls --top ''
	offers command calls -- pe
	offers files calls -- perl -
	offers files exec perl -
}

@test "a running interpreter's id is offered" {
	need_program perl
	# shellcheck disable=SC2016 # Perl.
	run -0 perl -e '$0 = "server"; system $ENV{PROBESMITH}, qw(--complete stack -p), $$; print "$$\n"'
	assert_equal "${lines[1]}" "${lines[-1]}"
	((${#lines[@]} > 2))
}

completes_in() {
	need_program zsh
	[[ -e /usr/share/bash-completion/bash_completion ]] || skip_or_fail 'bash-completion is not installed'
	touch 'a récording.json'
	run -0 timeout 120 "$TOP_SRCDIR/tests/stack/type-into" "$1" 'probesmith sta' 'probesmith calls --form' \
		'probesmith calls --format=fo' 'probesmith build perl@5.32' 'probesmith report a' 'probesmith report --base=a'
	assert_equal "$output" 'probesmith stack
probesmith calls --format
probesmith calls --format=folded
probesmith build perl@5.32.1
probesmith report a récording.json
probesmith report --base=a récording.json'
}

@test "bash completes" {
	completes_in bash
}

@test "zsh completes" {
	completes_in zsh
}

@test "fish completes" {
	need_program fish
	touch 'a récording.json'
	# shellcheck disable=SC2016 # fish's variables.
	HOME=$PWD PATH=${PROBESMITH%/*}:$PATH run -0 fish --no-config -c 'source $TOP_SRCDIR/completion/probesmith.fish
		for line in sta "calls --form" "calls --format=fo" "report a"; complete -C "probesmith $line" | cut -f 1; end'
	assert_equal "$output" $'stack\n--format\n--format=folded\na récording.json'
}
