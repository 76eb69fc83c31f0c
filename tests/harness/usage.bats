#!/usr/bin/env bats
# What is refused before any work starts.

load fixture

# only_programs NAME...: a PATH with the usual tools and those named, but no other that a build needs.
only_programs() {
	local name
	mkdir "$HERE/few"
	for name in bash env awk sed tr sort cat od dirname realpath sha256sum nproc mktemp rm id grep "$@"; do
		# The system's own, since a wrapper such as ccache's cc needs the rest of PATH.
		ln -s "$(command -pv "$name" || type -P "$name")" "$HERE/few"
	done
}

@test 'an unsupported version stops before anything is fetched, and lists the supported ones' {
	local spec
	serve site
	for spec in perl@5.8 perl@5.38.2 ruby@1.9.3 python perl@5 'perl@5.40.1;x'; do
		PROBESMITH_UPSTREAM_MIRROR=$SERVER run -1 probesmith build "$spec"
		assert_contains "$output" "$spec" 'is not supported' 'Supported: perl@5.40.1 ruby@3.3.8'
	done
	assert_equal "$(wc -l <requests)" 1
	assert_equal "$(ls "$PROBESMITH_HOME")" downloads
}

@test 'a SPEC may be written in any case, and with a dash' {
	local spec
	probesmith build Perl-5.40 --stock
	for spec in perl PERL perl@5.40 perl-5.40.1 perl@v5.40.1; do
		assert_equal "$(probesmith prefix "$spec-stock")" "$DEFAULT-stock"
	done
}

@test 'a wrong command line is a usage error that names its fault' {
	local arguments message
	while IFS='|' read -r arguments message; do
		read -ra arguments <<<"$arguments"
		run -2 probesmith "${arguments[@]}"
		assert_contains "$output" "$message" --help
	done <<-'END'
		build|which interpreter
		build perl ruby|one SPEC is enough
		build perl --frobnicate|unknown option '--frobnicate'
		build perl --prefix|--prefix needs a value
		build perl --prefix=|--prefix needs a value
		build perl -j0|takes a number
		build perl --sha256 abc|64 hexadecimal digits
		build perl --name ../x|--name takes
		build perl --name ruby|looks like the SPEC of another build
		build perl -- -Uusedtrace|only a --stock build
		build ruby -- --disable-dtrace|only a --stock build
		build perl -- -Dprefix=/x|give the prefix with --prefix
		build perl --refresh --no-fixes|leave out
		build perl --require-fixes --source .|leave out
		list x|no arguments
		prefix|one NAME
		exec|takes a NAME
		remove a b|one NAME
		doctor x|takes only
	END
}

@test 'every command of the harness has help' {
	local command
	for command in "$KIT"/build/commands/*.sh; do
		command=$(basename "$command" .sh)
		run -0 probesmith "$command" --help
		assert_contains "${lines[0]}" "Usage: probesmith $command"
	done
}

@test 'all missing programs are listed at once, with the names of their packages' {
	only_programs make tar flock xz
	PATH=$HERE/few run -1 "$KIT/probesmith" build perl
	assert_contains "${lines[0]}" 'missing: cc patch'
	assert_contains "${lines[1]}" 'Debian: apt-get install gcc patch'
	assert_contains "${lines[2]}" 'Fedora: dnf install gcc patch'
	if [[ ! -e /usr/sbin/dtrace ]]; then
		assert_contains "$output" 'patch dtrace' systemtap-sdt-dev /usr/bin/dtrace
	fi
	assert_equal "$(ls "$PROBESMITH_HOME")" downloads
}

@test 'a missing library is listed with the missing programs, by build and by doctor' {
	only_programs cc as ld make tar flock xz ruby dtrace
	mkdir hidden
	echo '#error not installed' >hidden/yaml.h
	local command
	for command in 'build ruby' doctor; do
		read -ra command <<<"$command"
		PATH=$HERE/few CPPFLAGS=-I$HERE/hidden run -1 "$KIT/probesmith" "${command[@]}"
		assert_contains "$output" 'missing: patch yaml.h' 'install patch libyaml-dev' 'install patch libyaml-devel'
	done
}

@test 'crypt.h is asked for, since the C library no longer brings it' {
	mkdir hidden
	echo '#error not installed' >hidden/crypt.h
	local language
	for language in perl ruby; do
		CPPFLAGS=-I$HERE/hidden run -1 probesmith build "$language"
		assert_contains "$output" 'missing: crypt.h' 'install libcrypt-dev' 'install libxcrypt-devel'
	done
}

@test "Ruby is built in a UTF-8 locale, so that its prefix need not be ASCII" {
	make_tarball ruby.tar.gz ruby 3.3.8
	probesmith build ruby --stock --source ruby.tar.gz --prefix rüby
	grep -qx LC_ALL=C.UTF-8 rüby/lib/environment
	assert_equal "$(greeting ruby-stock)" stock
}

@test 'doctor passes on a machine that can build' {
	run -0 probesmith doctor
	assert_contains "$output" "SystemTap's shim, and builds probes" 'perl       ok' 'ruby       ok'
}

@test 'text from the command line cannot steer the terminal' {
	run -1 probesmith prefix $'\033]0;title\a'
	assert_contains "$output" "no build named '?]0;title?'"
}
