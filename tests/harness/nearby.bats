#!/usr/bin/env bats
# The source of a minor version that has no series. cases.bats runs the real cases on real interpreters.

load fixture

# The fixture's stand-in for running the cases: it prints CASES_OUTPUT, and ends with CASES_STATUS.
answer_cases() {
	chmod u+w "$1/main.c"
	cat >"$1/main.c" <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		#include <string.h>
		int interpret(int argc, char **argv);
		int main(int argc, char **argv)
		{
			if (argc < 2 || !strstr(argv[1], "metered-cases.pl"))
				return interpret(argc, argv);
			puts(getenv("CASES_OUTPUT"));
			return atoi(getenv("CASES_STATUS"));
		}
	END
}

setup() {
	setup_fixture
	export CASES_OUTPUT='ok - one' CASES_STATUS=0
	echo "upstream perl 5.36.0 perl-5.36.0.tar.xz $(sum_of /dev/null)" >>"$KIT/build/versions"
	mkdir "$KIT/patches/perl/5.36"
	greeting_patch "$KIT/patches/perl/5.36/greeting.patch" stock older
	sed -i '1a Omits: all' "$KIT/patches/perl/5.36/greeting.patch"
	FIXTURE_EXTRAS=answer_cases make_tarball near.tar perl 5.38.2
}

@test 'the nearest series are offered, and nothing is tried unasked' {
	local release offer
	for release in '5.38.2:--series 5.40 or --series 5.36.' '5.8.9:--series 5.36.' '5.100.0:--series 5.40.'; do
		offer=${release#*:} release=${release%%:*}
		make_tarball source.tar perl "$release"
		run -1 probesmith build "perl@${release%.*}" --source source.tar
		assert_contains "$output" "perl@$release is not supported" "untested on it, add $offer"
		assert_equal "$(stages "$output")" ''
	done
}

@test 'the series that is asked for is tried, said to be untested, and recorded' {
	run -0 probesmith build perl --source near.tar --series 5.36
	assert_contains "$output" 'the patches for perl 5.36 are untested on 5.38.2' 'All 1 cases pass'
	assert_contains "$(stages "$output")" 'verify cases publish'
	assert_equal "$(greeting perl@5.38)" older
	grep -qx 'series 5.36' "$(probesmith prefix perl@5.38.2)/share/probesmith/manifest"
	run -0 --separate-stderr probesmith patches perl --source near.tar --series 5.40
	assert_contains "$output" '+#define GREETING "patched"'
}

@test 'every patch that fails is named' {
	greeting_patch "$KIT/patches/perl/greeting.patch" other patched
	greeting_patch "$KIT/patches/perl/second.patch" another patched
	echo second.patch >>"$KIT/patches/perl/series"
	run -1 probesmith build perl --source near.tar --series 5.40
	assert_contains "$output" '2 of the patches for perl 5.40 failed on 5.38.2' \
		{greeting,second}'.patch: greeting.h: Hunk #1 FAILED' '--series 5.36 may fit better'
	assert_nothing_installed
}

@test 'nothing is installed if a case fails, or none has run' {
	CASES_OUTPUT=$'ok - one\nnot ok - two: f has 0 calls' CASES_STATUS=1 \
		run -1 probesmith build perl --source near.tar --series 5.40
	assert_contains "$output" "failed the kit's cases" 'two: f has 0 calls'
	CASES_OUTPUT='' run -1 probesmith build perl --source near.tar --series 5.40
	assert_contains "$output" 'the cases stage failed'
	assert_nothing_installed
}

@test 'a stock build of such a source needs no series' {
	probesmith build perl --source near.tar --stock
	assert_equal "$(greeting perl@5.38-stock)" stock
}

@test 'a --series that makes no sense is a usage error' {
	run -2 probesmith build perl --series 5.36
	assert_contains "$output" 'give that with --source'
	run -2 probesmith build perl --source near.tar --series ../x
	assert_contains "$output" 'takes a minor version'
	run -2 probesmith build perl --source near.tar --series 5.34
	assert_contains "$output" 'one of 5.40 5.36'
	run -2 probesmith build perl --source "$TARBALL" --series 5.36
	assert_contains "$output" 'patches of its own'
}
