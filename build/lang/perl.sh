# shellcheck shell=bash disable=SC2034
# How Perl is configured, built and installed. ruby.sh has the same functions.

VERSION_FILES=(patchlevel.h)
CONFIGURE_SCRIPT=Configure
CONFIGURED_MARK=config.sh
PROBE_HEADER=perldtrace.h
BUILD_LOCALE=C
LIBRARY_PATTERN='libperl.*'
NO_PROBES_PATTERN='^-(Uusedtrace|Dusedtrace=(undef|false|[nN].*)?)$'

# The release, from the text of VERSION_FILES on standard input.
read_release() {
	awk '$1 == "#define" && $3 ~ /^[0-9]+\r?$/ && !($2 in value) { value[$2] = $3 + 0 }
		END { if ("PERL_SUBVERSION" in value) print 5 "." value["PERL_VERSION"] "." value["PERL_SUBVERSION"] }'
}

set_configure_command() {
	CONFIGURE=(sh Configure -des "-Dprefix=$INSTALL_PREFIX" -Dusethreads)
	[[ -n $STATIC ]] || CONFIGURE+=(-Duseshrplib)
	CONFIGURE+=("-Dusedtrace=$DTRACE" -Dman1dir=none -Dman3dir=none ${CC:+"-Dcc=$CC"})
	CONFIGURE+=("${CONFIGURE_ARGS[@]}")
}

# record_patches FILE...: make `perl -V` list them.
record_patches() {
	local patch subject
	for patch; do
		subject=$(patch_subject "$patch")
		echo "probesmith:${patch##*/}${subject:+ - $subject}"
	done | tr -c '\n -~' '_' | sed -e 's/[\\"]/\\&/g' -e 's/??/? ?/g' -e 's/.*/\t,"&"/' >patchlevel.add
	awk '/^static .*local_patches\[\]/ { inside = 1 }
		inside && /^[ \t]*,NULL/ { while ((getline line <"patchlevel.add") > 0) print line; inside = 0 }
		{ print }' patchlevel.h >patchlevel.new
	mv -f patchlevel.new patchlevel.h
	rm patchlevel.add
}

configure_interpreter() {
	rm -f config.sh Policy.sh
	run "${CONFIGURE[@]}"
}

configured_with_probes() {
	grep -q "^usedtrace='define'" config.sh
}

# A few porting tests hold only for upstream's own tree. One of them refuses any fix to a module from CPAN.
test_interpreter() {
	PERL_BUILD_PACKAGING=1 run gnu make test_harness_notty "TEST_JOBS=$JOBS"
}

# install_interpreter DESTDIR. With no folder for the man pages, installman would put them in DESTDIR itself.
install_interpreter() {
	local target=install.perl
	! grep -q "^installman[13]dir='/" config.sh || target=install
	run gnu make "$target" "DESTDIR=$1"
}
