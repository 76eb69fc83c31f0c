#!/usr/bin/env bats
# What a build has of Debian's fixes, and what it says of those it lacks. tests/package/fixes.bats has the archive.

load ../package/packaging

facts() {
	grep -E '^(fix|fixes|unfixed) ' "${1:-$DEFAULT}/share/probesmith/manifest" | sed -E 's/ [0-9a-f]{64} / SUM /'
}

# add_release RELEASE: a newer default.
add_release() {
	make_tarball "$PROBESMITH_HOME/downloads/perl-$1.tar.xz" perl "$1"
	sed -i "1c default perl $1\nupstream perl $1 perl-$1.tar.xz $(sum_of "$PROBESMITH_HOME/downloads/perl-$1.tar.xz")" \
		"$KIT/build/versions"
}

@test 'a build has the fixes before our patches, and its manifest and perl -V list them' {
	run -0 probesmith build perl
	assert_contains "$output" "with the fixes of Debian's perl 5.40.1-1"
	refute_contains "$output" warning
	assert_equal "$(facts)" 'fixes SUM perl_5.40.1-1.debian.tar.xz
fix SUM debian/urgent.diff
fix SUM fixes/quiet.diff'
	assert_contains "$(cat "$DEFAULT/share/probesmith/manifest")" "fixes $(sum_of "$FIXES"/*.xz) "
	assert_equal "$(probesmith exec perl -V)" 'patched
probesmith:debian-urgent.diff - Fix CVE-2000-0001
probesmith:fixes-quiet.diff - Greet with fixed
probesmith:greeting.patch - Greet with patched'
}

@test 'a stock build has them too, and --no-fixes and --source leave them out' {
	local option
	probesmith build perl --stock
	assert_equal "$(greeting perl-stock)" fixed
	for option in declined:--no-fixes "own-source:--source=$TARBALL"; do
		run -0 probesmith build perl --stock "${option#*:}"
		assert_contains "$output" "without Debian's fixes"
		assert_equal "$(greeting perl-stock) $(facts "$DEFAULT-stock")" "stock unfixed ${option%%:*}"
	done
}

@test 'with no mirror the build warns and goes on, and is made again once the fixes can be had' {
	mv "$FIXES" away
	run -1 probesmith build perl --stock --require-fixes
	assert_contains "$output" "cannot get Debian's fixes" "$FIXES"
	assert_nothing_installed
	run -0 probesmith build perl --stock
	assert_contains "$output" 'no Debian mirror' "warning: cannot get Debian's fixes to perl 5.40.1" "$FIXES"
	assert_equal "$(greeting perl-stock) $(facts "$DEFAULT-stock")" 'stock unfixed unavailable'
	run -0 probesmith build perl --stock
	assert_contains "$output" "warning: cannot get Debian's fixes" 'is up to date'
	run -1 probesmith build perl --stock --require-fixes
	assert_equal "$(ls -A "$PROBESMITH_HOME/trees")" ''

	mv away "$FIXES"
	probesmith build perl --stock --require-fixes
	assert_equal "$(greeting perl-stock)" fixed
}

@test 'an install keeps its fixes when the cache loses them, and takes a newer revision' {
	probesmith build perl --stock
	mv "$FIXES" away
	run -0 probesmith build perl --stock --require-fixes
	assert_equal "$output" "probesmith: perl@5.40.1-stock is up to date in $DEFAULT-stock"
	run -0 probesmith build perl --stock --refresh
	assert_equal "$(stages "$output") $(greeting perl-stock)" 'fixes fixed'

	mv away "$FIXES"
	touch -d '40 days ago' "$FIXES"/*
	run -0 probesmith build perl --stock
	assert_contains "$output" 'more than 30 days ago' 'is up to date'
	debian_tarball "$FIXES" 10
	probesmith build perl --stock
	assert_contains "$(facts "$DEFAULT-stock")" perl_5.40.1-10.debian
}

@test 'fixes that do not go with our patches stop the build, which names the way round' {
	greeting_patch "$KIT/patches/perl/greeting.patch" stock patched
	run -1 probesmith build perl
	assert_contains "$output" 'the patch stage failed' "Debian's perl 5.40.1-1, which --no-fixes leaves out"
	assert_nothing_installed
}

@test 'a version past its end of life is said to be so, also when it is up to date' {
	printf '%s\n' 'ends perl 5.38 2001-01-01' 'ends perl 5.40 9999-01-01' >>"$KIT/build/versions"
	run -0 probesmith build perl --stock
	refute_contains "$output" 'end of life'
	sed -i s/9999-01-01/2002-02-02/ "$KIT/build/versions"
	run -0 probesmith build perl --stock
	assert_contains "$output" 'warning: perl 5.40 has been past its end of life since 2002-02-02' 'is up to date'
}

@test 'an earlier default is still found and still builds, with a word of the newer one' {
	probesmith build perl --stock
	add_release 5.40.10
	assert_equal "$(probesmith prefix perl-stock)" "$DEFAULT-stock"
	run -0 probesmith build perl@5.40.1 --stock
	assert_contains "$output" 'perl 5.40.10 has later fixes than 5.40.1' 'is up to date'
}

@test "the command that made an earlier default in a prefix upgrades it there, with the user's files" {
	probesmith build perl --stock --prefix mine
	echo mine >mine/lib/site/Mine.pm
	add_release 5.40.10
	run -1 probesmith build perl@5.40.10 --stock --prefix mine
	assert_contains "$output" "holds the build 'perl@5.40.1-stock'"
	run -1 probesmith build perl --prefix mine
	assert_contains "$output" "holds the build 'perl@5.40.1-stock'"
	run -0 probesmith build perl --stock --prefix mine
	assert_contains "$output" 'it replaces perl@5.40.1-stock'
	assert_equal "$(probesmith list | xargs)" "perl@5.40.10-stock perl@5.40.10 stock $HERE/mine"
	assert_equal "$(cat mine/lib/site/Mine.pm)" mine
}

@test "a release that only Debian's security archive has is fetched from there" {
	[[ -x /usr/lib/apt/apt-helper ]] || skip_or_fail 'there is no apt'
	rm "$PROBESMITH_HOME"/downloads/*.xz
	serve site
	install -D "$TARBALL" site/debian-security/pool/updates/main/p/perl/perl_5.40.1.orig.tar.xz
	PROBESMITH_DEBIAN_MIRROR=$SERVER/debian probesmith build perl --stock
	assert_equal "$(greeting perl-stock)" fixed
}
