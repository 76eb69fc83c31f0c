#!/usr/bin/env bats
# Whatever goes wrong, `probesmith package` says why, and leaves no part of a package.

load packaging

# hide_programs NAME...: a PATH with all but those.
hide_programs() {
	mkdir path
	ln -s /usr/bin/* path
	(cd path && rm -f -- "$@")
	export PATH="$HERE/path"
}

@test 'a wrong command line is a usage error' {
	local words
	while IFS='|' read -ra words; do
		# shellcheck disable=SC2086 # A list of arguments.
		run -2 probesmith package ${words[0]}
		assert_contains "$output" "${words[1]}"
	done <<-'END'
		|deb or rpm
		apk perl --outdir out|not 'apk'
		deb --outdir out|Give a SPEC
		deb perl|--outdir
		deb perl --outdir out --revision 0|--revision takes a number
		deb perl --outdir out --refresh --no-fixes|leave out
		deb perl --outdir out -- -Dprefix=/usr|prefix of its own
		rpm perl --outdir out -- -Uusedtrace|turns the probes off
		deb probesmith --outdir out|make dist
	END
	[[ ! -e out ]]
}

@test 'a bad maintainer or date is refused up front' {
	local setting
	for setting in DEBEMAIL=nobody $'DEBFULLNAME=a\nDepends: b' SOURCE_DATE_EPOCH={yesterday,99999999999}; do
		run -1 env "$setting" "$KIT/probesmith" package deb perl --outdir out
		assert_contains "$output" "${setting%%=*} '" unset
		assert_equal "$(stages "$output")" ''
	done
}

@test 'missing tools are named with their packages' {
	hide_programs dh rpmbuild eu-strip file
	run -1 probesmith package deb perl --outdir out
	assert_contains "$output" 'apt-get install debhelper'
	run -1 probesmith package rpm perl --outdir out
	assert_contains "$output" 'apt-get install rpm elfutils file' 'dnf install rpm-build elfutils file'
	[[ ! -e out ]]
}

@test 'without rustc, a package of Ruby says how to do without YJIT' {
	need_program dh ruby
	make_tarball ruby.tar.gz ruby 3.3.8
	sed -i /^ruby-pkg/d "$KIT/build/deps/interpreters"
	hide_programs rustc
	run -1 probesmith package deb ruby --source ruby.tar.gz --outdir out
	assert_contains "$output" 'apt-get install rustc' '-- --disable-yjit'
}

@test 'an output folder that cannot be written is refused before any work' {
	local drop=()
	((EUID != 0)) || drop=(setpriv --bounding-set -dac_override)
	mkdir -m 555 locked
	run -1 "${drop[@]}" "$KIT/probesmith" package deb perl --outdir locked/out
	assert_contains "$output" "cannot write in '$HERE/locked'" --outdir
	touch file
	run -1 probesmith package rpm perl --outdir file
	assert_contains "$output" 'is not a directory'
	assert_equal "$(stages "$output")" ''
}

@test "a compiler's error is shown, and earlier packages stay as they were" {
	need_program dh rpmbuild
	local format
	greeting_patch broken.patch patched 'x" oops "'
	mkdir out
	echo earlier >out/earlier.deb
	for format in deb rpm; do
		run -1 probesmith package "$format" perl --outdir out --patch broken.patch
		assert_contains "$output" 'the package stage failed' 'error: ' oops 'log: '
		assert_equal "$(ls -A out)" earlier.deb
	done
}

@test 'a package whose probe is silent is not delivered' {
	need_program rpmbuild
	need_tracing
	FIXTURE_DEAD_PROBE=PERL_DIE run -1 probesmith package rpm perl --outdir out
	assert_contains "$output" 'the check stage failed' SILENT
	[[ ! -e out ]]
}

@test 'an output folder that fills up gets none of the files' {
	need_program dpkg-buildpackage
	fake_tool cp "case \"\$*\" in *.dsc\\ */.probesmith-*) echo 'cp: No space left on device'; exit 1 ;; esac" \
		"exec $(type -P cp) \"\$@\""
	run -1 probesmith package deb perl --source-only --outdir out
	assert_contains "$output" 'the deliver stage failed' 'The disk is full'
	assert_equal "$(ls -A out)" ''
}

@test "another project's tarball is not taken for the kit" {
	need_program dpkg-buildpackage
	make_tarball ruby.tar.gz ruby 3.3.8
	run -1 probesmith package deb probesmith --source ruby.tar.gz --source-only --outdir out
	assert_contains "$output" 'is not a release of probesmith'
}
