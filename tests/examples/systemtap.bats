#!/usr/bin/env bats
# Every SystemTap script and both tapsets compile against the real builds' marks and arguments.
# `make check-tracers` runs them.

load ../helpers/common

setup() {
	need_program stap
	need_perl
	need_ruby
	KERNEL=$(find /lib/modules -mindepth 2 -maxdepth 2 -name build | sort | tail -n 1 | cut -d/ -f4)
	[[ -n $KERNEL ]] || skip_or_fail "no kernel's headers are installed"
	export SYSTEMTAP_DIR=$BATS_TEST_TMPDIR DEBUGINFOD_URLS='' SYSTEMTAP_TAPSET=$BATS_TEST_TMPDIR/tapset
	# The system's Ruby defines the same aliases.
	cp -R /usr/share/systemtap/tapset "$SYSTEMTAP_TAPSET"
	rm -f "$SYSTEMTAP_TAPSET"/lib{perl,ruby}*.stp
}

elaborate() {
	stap -r "$KERNEL" -p2 "$@" >/dev/null
}

# check_scripts INTERPRETER USAGE-WORD
check_scripts() {
	local library script scripts arguments
	library=$("$PROBESMITH" probes --library "$1")
	mapfile -t scripts < <(grep -l "Usage: .* $2" "$TOP_SRCDIR"/examples/systemtap/*.stp)
	((${#scripts[@]} >= 8))
	for script in "${scripts[@]}"; do
		arguments=("$library")
		! grep -q MILLISECONDS "$script" || arguments+=(100)
		elaborate "$script" "${arguments[@]}"
	done
}

# check_tapset LANGUAGE INTERPRETER
check_tapset() {
	local folder=${2%/bin/*}/share/systemtap/tapset library probe probes
	elaborate -I "$folder" "$BATS_TEST_DIRNAME/workloads/$1-tapset.stp"

	library=$(sed -n 's/^probe .* = process("\(.*\)").mark.*/\1/p' "$folder/$1.stp" | sort -u)
	[[ ! -L $library && $library -ef $("$PROBESMITH" probes --library "$2") ]]
	mapfile -t probes < <(readelf --notes "$library" | awk '$1 == "Name:" { print $2 }' | sort -u)
	((${#probes[@]} >= 10))
	for probe in "${probes[@]}"; do
		grep -qF "mark(\"$probe\")" "$folder/$1.stp" || fail "no alias for $probe"
	done
}

@test "Perl's scripts compile" { check_scripts "$PERL_BIN" LIBPERL; }
@test "Ruby's scripts compile" { check_scripts "$RUBY_BIN" LIBRUBY; }
@test "Perl's tapset names its runtime library, and has an alias for every probe" { check_tapset perl "$PERL_BIN"; }
@test "Ruby's tapset names its runtime library, and has an alias for every probe" { check_tapset ruby "$RUBY_BIN"; }

@test 'a misspelt mark or a missing argument would be noticed' {
	local library
	library=$("$PROBESMITH" probes --library "$PERL_BIN")
	run ! elaborate -e 'probe process(@1).mark("sub__enter") { println(1) }' "$library"
	assert_contains "$output" 'no match' sub__enter
	# shellcheck disable=SC2016
	run ! elaborate -e 'probe process(@1).mark("die") { println($arg4) }' "$library"
	assert_contains "$output" 'semantic error' arg4
}
