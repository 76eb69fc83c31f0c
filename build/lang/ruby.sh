# shellcheck shell=bash disable=SC2034
# How Ruby is configured, built and installed. perl.sh has the same functions.

VERSION_FILES=(version.h include/ruby/version.h)
CONFIGURE_SCRIPT=configure
CONFIGURED_MARK=config.status
PROBE_HEADER=probes.h
# Its build scripts read the prefix in the locale's encoding.
BUILD_LOCALE=C.UTF-8
LIBRARY_PATTERN='lib*ruby*'
NO_PROBES_PATTERN='^--(disable-dtrace|enable-dtrace=no)$'

read_release() {
	awk '$1 == "#define" && $3 ~ /^[0-9]+\r?$/ && !($2 in value) { value[$2] = $3 + 0 }
		END {
			if ("RUBY_VERSION_TEENY" in value && "RUBY_API_VERSION_MAJOR" in value)
				print value["RUBY_API_VERSION_MAJOR"] "." value["RUBY_API_VERSION_MINOR"] "." value["RUBY_VERSION_TEENY"]
		}'
}

# Ruby 2's openssl extension does not compile against OpenSSL 3, which alone has macros.h.
cannot_build_openssl() {
	[[ $MINOR == 2.* && ${CONFIGURE_ARGS[*]} != *openssl* ]] &&
		"${COMPILER[@]}" -E - <<<'#include <openssl/macros.h>' &>/dev/null
}

# From GCC 15 on the default is C23, where f() takes no arguments. Ruby's headers relied on the old meaning.
needs_older_c() {
	local version
	[[ $MINOR == 2.* || $MINOR == 3.[012] ]] || return
	version=$("${COMPILER[@]}" -E -P - <<<__STDC_VERSION__ 2>/dev/null | tr -dc 0-9) && ((${version:-0} > 201710))
}

# Upstream's -ggdb3 adds macros to the debugging information, which no tracer reads.
set_configure_command() {
	local i linking=--enable-shared omitted=() arguments=("${CONFIGURE_ARGS[@]}")
	[[ -z $STATIC ]] || linking=--disable-shared
	! cannot_build_openssl || omitted=(--with-out-ext=openssl)
	if needs_older_c; then
		# Some of configure's tests leave every other flag out. A -std of the user's comes later, and wins.
		arguments=("CC=${COMPILER[*]}" "${arguments[@]}")
		for i in "${!arguments[@]}"; do
			[[ ${arguments[i]} != CC=* ]] || arguments[i]+=' -std=gnu17'
		done
	fi
	CONFIGURE=(sh ./configure "--prefix=$INSTALL_PREFIX" "$linking" --enable-dtrace "DTRACE=$DTRACE"
		--disable-install-doc debugflags=-g "${omitted[@]}" "${arguments[@]}")
}

# Ruby has no list of local patches; the manifest is the record.
record_patches() {
	:
}

# configure tries dtrace on a provider of one line, in which SystemTap's finds no probe unless Python has pyparsing.
# From GCC 14 on, the trial then fails to compile. A real DTrace still needs the trial, which chooses its options.
configure_interpreter() {
	[[ -n ${DTRACE_IS_REAL-} ]] || local -x rb_cv_dtrace_available=yes
	run "${CONFIGURE[@]}"
}

configured_with_probes() {
	grep -q '^DTRACE_EXT *= *d$' Makefile
}

test_interpreter() {
	run gnu make test "TESTOPTS=-j$JOBS"
	run gnu make test-all "TESTS=-j$JOBS ruby"
}

# Ruby 3.1 compiles its bundled gems with the staged Ruby, which would give them the stage as their RUNPATH.
# This is the command for RubyGems to run instead of make.
# shellcheck disable=SC2016 # make's own syntax.
make_for_gems() {
	printf 'make "LIBPATH=-L. -L$(libdir) -Wl,-rpath,$(libdir:$(prefix)%%=%s%%)" "LIBRUBYARG_SHARED=-l$(RUBY_SO_NAME)"' \
		"$INSTALL_PREFIX"
}

# Given a base Ruby, `make install` downloads the .gem files that Debian's tarballs leave out.
install_interpreter() {
	local stand_in=()
	# To write a gem's specification, Ruby 2 loads openssl, only to name this class.
	if [[ $MINOR == 2.* ]] && ! compgen -G '.ext/*/openssl.so' >/dev/null; then
		mkdir -p -- "$WORK/stand-in"
		echo 'module OpenSSL; module PKey; class RSA; end; end; end' >"$WORK/stand-in/openssl.rb"
		stand_in=("RUBYLIB=$WORK/stand-in")
	fi
	# A base Ruby also gives the encodings this tree as their RUNPATH, so have them linked again.
	rm -f .ext/*/enc/*.so .ext/*/enc/trans/*.so
	make=$(make_for_gems) run gnu make install "DESTDIR=$1" HAVE_BASERUBY=no "${stand_in[@]}"
}
