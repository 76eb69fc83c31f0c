#!/usr/bin/env bats
# The .debs of the default Perl and Ruby: built by ordinary users with no network, and installed where
# there is only what they depend on.

load ../debs

declare -gA PACKAGE=([perl]=perl5.40-probesmith [ruby]=ruby3.3-probesmith)

# tree LANGUAGE: the first build's, inside its root.
tree() {
	echo "/home/user/.cache/probesmith/trees/${PACKAGE[$1]}+deb/source"
}

# Another user, directory, time, time zone, host name and umask, and no ccache.
build_second() {
	as root "deb-$1" sh -ec 'mkdir -p "/home/other/else where"
		cp -R /home/user/.cache/probesmith/downloads "/home/other/else where"
		chown -R other /home/other'
	as other "deb-$1" rm -rf out
	umask 002
	OFFLINE=yes ROOT_HOSTNAME=elsewhere as other "deb-$1" env "$EPOCH" TZ=Pacific/Kiritimati \
		PROBESMITH_HOME='/home/other/else where' probesmith package deb "$1" --outdir out -j "$JOBS"
	collect "deb-$1" home/other/out "deb-$1-again"
}

# As a maintainer would, but from the objects of the first build.
build_revision() {
	as user "deb-$1" "${WITH_CCACHE[@]}" env -C "$(tree "$1")" sh -ec "sed -i '1s/-1)/-2)/' debian/changelog
		dpkg-buildpackage --no-sign --build=binary --no-pre-clean"
	mkdir -p "$SHARED/deb-$1-2"
	cp "$PACKAGES_DIR/roots/deb-$1/$(tree "$1")"/../*-2_*.deb "$SHARED/deb-$1-2"
}

# snapshot ROOT: every file with its hash, but for the package manager's own records.
snapshot() (
	cd "$PACKAGES_DIR/roots/$1" || exit
	set -- . '(' -path ./var/lib/dpkg -o -path ./var/lib/apt -o -path ./var/cache -o -path ./var/log ')' -prune -o
	find "$@" -printf '%p %y %m %l\n' | sort
	find "$@" -type f -exec md5sum {} + | sort
)

check_lintian() {
	assert_lintian_is_quiet "$1"
	assert_contains "$(tar -xOf "$SHARED/deb-$1"/*.debian.tar.xz debian/patches/series)" debian/
}

# check_objects LANGUAGE PROBE-OBJECT
check_objects() {
	local object library section sections
	once "deb-$1" build_first "$1"
	object=$PACKAGES_DIR/roots/deb-$1/$(tree "$1")/$2
	assert_contains "$(readelf --debug-dump=info "$object" | grep DW_AT_producer)" -fstack-protector-strong
	[[ $(uname -m) != x86_64 ]] || assert_contains "$(readelf --notes "$object")" 'IBT, SHSTK'

	dpkg-deb --extract "$SHARED/deb-$1/${PACKAGE[$1]}"_*.deb "$BATS_TEST_TMPDIR"
	library=$(find "$BATS_TEST_TMPDIR" -type f -name "lib$1.so*")
	object=${object%/*}/${library##*/}
	assert_contains "$(readelf --dynamic "$library")" BIND_NOW
	assert_equal "$(readelf --notes "$library")" "$(readelf --notes "$object")"
	sections=$(objdump --section-headers "$object" | awk '$1 ~ /^[0-9]+$/ && $2 !~ /^\.(debug_|comment)/ { print $2 }')
	assert_contains "$sections" .text .note.stapsdt
	for section in $sections; do
		objdump --section-headers --section "$section" "$library" >/dev/null
	done
	run -0 objdump --section-headers "$library"
	refute_contains "$output" .debug_info
	assert_contains "$(dpkg-deb --field "$SHARED/deb-$1"/*-dbgsym_*.deb Build-Ids)" \
		"$(readelf --notes "$library" | sed -n 's/.*Build ID: //p')"
}

# The stripped library still describes its structs. The program asks for its own stack.
# shellcheck disable=SC2016 # Perl and Ruby.
assert_shows_stack() {
	local program='sub waiting { system "probesmith", "stack", "-p", $$ } waiting()'
	[[ $1 == perl ]] || program='def waiting = system("probesmith", "stack", "-p", $$.to_s); waiting'
	run -0 as root "life-$1" "${PACKAGE[$1]}" -e "$program"
	assert_contains "$output" 'waiting (-e:1)'
}

check_life() {
	local package=${PACKAGE[$1]} before
	once "deb-$1" build_first "$1"
	once "deb-$1-revision" build_revision "$1"
	root_with_kit "life-$1"
	as root "life-$1" sh -ec "apt-get install -qy /shared/deb-$1/${package}_*.deb"
	assert_traces "life-$1" "$1" "$package"
	assert_shows_stack "$1"
	as user "life-$1" "$package" "${@:2}"
	as root "life-$1" dpkg --purge "$package"

	apt_install "life-$1" "$1" libc6-dev
	before=$(snapshot "life-$1")
	assert_contains "$before" "./usr/bin/$1 " "  ./usr/bin/dpkg"
	as root "life-$1" sh -ec "dpkg --install /shared/deb-$1/*.deb"
	assert_equal "$(comm -23 <(sort <<<"$before") <(snapshot "life-$1" | sort))" ''
	as root "life-$1" sh -ec "dpkg --install /shared/deb-$1-2/*.deb"
	[[ $(as root "life-$1" dpkg-query -W "$package") == *-2 ]]
	assert_traces "life-$1" "$1" "$package"
	as root "life-$1" dpkg --purge "$package"{,-dev,-dbgsym}
	diff <(echo "$before") <(snapshot "life-$1")
}

check_reproducible() {
	once "deb-$1" build_first "$1"
	once "deb-$1-again" build_second "$1"
	diff -r -x '*.changes' -x '*.buildinfo' "$SHARED/deb-$1"{,-again}
}

@test "perl: lintian has no error or warning, and Debian's fixes are in" {
	check_lintian perl
}

@test 'perl: the probe object is hardened, and stripping takes only the debugging sections' {
	check_objects perl dtrace_perllib.o
}

@test "perl: install, trace, upgrade and purge, leaving the system's as it was" {
	check_life perl -MCompress::Zlib -MIO::Compress::Bzip2 -MDB_File -MGDBM_File -Mthreads -MPOSIX -e 1
}

@test 'perl: the autopkgtests pass' {
	assert_autopkgtests_pass perl
}

@test 'perl: a second build gives the same bytes' {
	check_reproducible perl
}

@test "ruby: lintian has no error or warning, and Debian's fixes are in" {
	check_lintian ruby
}

@test 'ruby: the probe object is hardened, and stripping takes only the debugging sections' {
	check_objects ruby probes.o
}

@test "ruby: install, trace, upgrade and purge, leaving the system's as it was" {
	check_life ruby --yjit -ropenssl -ryaml -rzlib -rfiddle -rrake -rrbs \
		-e 'exit RubyVM::YJIT.enabled? && Gem.dir.start_with?("/usr/local/") && Gem.loaded_specs["openssl"].default_gem?'
}

@test 'ruby: the autopkgtests pass' {
	assert_autopkgtests_pass ruby
}

@test 'ruby: a second build gives the same bytes' {
	check_reproducible ruby
}
