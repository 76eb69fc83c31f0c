#!/usr/bin/env bats
# The text of a profile. One is taken of an application that spends its time in a library, mostly from one line.
# shellcheck disable=SC2016

load ../stack/stack

setup_file() {
	need_perl || return
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p 'my äpp/local/lib/perl5' plugins
	echo 'package Library; use Time::HiRes qw(clock_gettime);
		sub grind { my ($end, $i) = clock_gettime(3) + shift;
			until (clock_gettime(3) > $end) { $i = 0; $i++ while $i < 9000 } } 1' >'my äpp/local/lib/perl5/Library.pm'
	echo 'package Plugin; sub run { Library::grind(@_) } 1' >plugins/Plugin.pm
	echo 'use Library; use Plugin;
		sub light { Library::grind(0.2) }
		sub heavy { Plugin::run(0.8) }
		sub nap { sleep 4 }
		fork or nap(), exit;
		light(); heavy(); wait' >'my äpp/app.pl'
	"$PROBESMITH" profile --rate 1000 -o app.json -o app.txt -- \
		"$PERL_BIN" "-I$PWD/my äpp/local/lib/perl5" "-I$PWD/plugins" "$PWD/my äpp/app.pl"
}

HOME_OF_APP="$BATS_FILE_TMPDIR/my äpp"

# rows OPTIONS...: what the first table names, without its figures, folders and shares of a line.
rows() {
	"$PROBESMITH" report "$BATS_FILE_TMPDIR/app.json" "$@" >report.txt || fail 'report failed'
	sed -En '/^$/q; s/^ *[0-9.]+% +[0-9.]+ +[0-9.]+% +[0-9.]+  //p' report.txt |
		sed -E 's|/.*/||; s/\([0-9]+% /(/' | paste -sd '|'
}

@test "the default view has the hottest function with its line, and then the application's line" {
	assert_equal "$(rows --top 1)" 'Library::grind (at Library.pm:3)'
	assert_contains "$(<report.txt)" 'the figures are estimates, from ' 's of CPU time in '
	assert_contains "$(tail -n 1 report.txt)" 'Plugin.pm:1 in Plugin::run'
}

@test "report gives the text that the profile gave" {
	"$PROBESMITH" report "$BATS_FILE_TMPDIR/app.json" | diff "$BATS_FILE_TMPDIR/app.txt" -
}

@test "the wall clock shows waiting, which the CPU clock does not" {
	assert_equal "$(rows --filter nap --clock Wall)" 'main::nap (at app.pl:4)'
	assert_contains "$(<report.txt)" 'wall time, summed over threads'
	refute_contains "$(rows --top 1)" nap
}

@test "by line" {
	assert_equal "$(rows --by line --top 1)" 'Library.pm:3 in Library::grind'
}

@test "by thread, with each one's states" {
	run -0 "$PROBESMITH" report "$BATS_FILE_TMPDIR/app.json" --by thread
	assert_equal "$(grep -c ' main (' <<<"$output")" 2
	assert_contains "$(grep -m 1 ' main (' <<<"$output")" '% running'
}

@test "--callers gives the lines that call a function" {
	assert_equal "$(rows --callers Library::grind)" 'Plugin.pm:1 in Plugin::run|app.pl:2 in main::light'
	assert_equal "$(rows --callers GRIND)" 'Plugin.pm:1 in Plugin::run|app.pl:2 in main::light'
	assert_equal "$(rows --callers absent)" ''
	assert_contains "$(<report.txt)" 'No sample has a function named like absent.'
}

@test "--app charges a library to the line that called it" {
	assert_equal "$(rows --app --by line --top 2)" 'Plugin.pm:1 in Plugin::run|app.pl:2 in main::light'
}

@test "--app-root leaves out all that is elsewhere, and the libraries inside" {
	assert_equal "$(rows --app-root "$HOME_OF_APP/" --by line --top 2)" 'app.pl:3 in main::heavy|app.pl:2 in main::light'
}

@test "options that make no sense are refused with the remedy" {
	refuses 2 '--rate takes a number from 1 to 10000' profile --rate 0 -- true
	refuses 2 '--clock takes cpu or wall' profile --clock gpu -- true
	refuses 2 '--by takes function, line or thread' profile --by file -- true
	refuses 2 'leave out --by' profile --by line --callers f -- true
	refuses 2 'an absolute path' profile --app-root app -- true
	refuses 2 'profile has no option --binary' profile --binary perl
	refuses 2 'are for a profile' calls --by line -- true
	refuses 2 'calls records none: use profile' calls --app -- true
}
