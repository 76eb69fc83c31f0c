# shellcheck shell=bash
# A private kit and tiny interpreter sources, so that the harness runs for real in about a second.
# The fixture Perl has the real provider's probes, and passes the real `verify`.

load ../helpers/common

FIXTURE=$TOP_SRCDIR/tests/harness/fixture

# make_source DIRECTORY LANGUAGE RELEASE
make_source() {
	local major minor teeny
	IFS=. read -r major minor teeny <<<"$3"
	mkdir -p "$1"
	cp "$FIXTURE"/{rules.mk,fire.awk,library.c,main.c} "$1"
	printf '%s\n' '/* one */' '/* two */' '/* three */' '#define GREETING "stock"' '/* four */' >"$1/greeting.h"
	echo module >"$1/module.txt"
	printf '%s\n' 'static const char * const local_patches[] = {' '	NULL' '	,NULL' '};' >"$1/patchlevel.h"
	# Without pyparsing, the shim reads a provider only if it has a probe on each line.
	if [[ $2 == perl ]]; then
		cp "$FIXTURE/configure.sh" "$1/Configure"
		printf '#define PERL_%s\t%s\n' VERSION "$minor" SUBVERSION "$teeny" >>"$1/patchlevel.h"
		printf '%s\n' 'provider perl {' 'probe sub__entry(const char *);' '};' >"$1/perldtrace.d"
	else
		cp "$FIXTURE/configure.sh" "$1/configure"
		mkdir -p "$1/include/ruby"
		printf '#define RUBY_API_VERSION_%s %s\n' MAJOR "$major" MINOR "$minor" >"$1/include/ruby/version.h"
		echo "#define RUBY_VERSION_TEENY $teeny" >"$1/version.h"
		printf '%s\n' 'provider ruby {' 'probe raise(const char *);' '};' >"$1/probes.d"
	fi
	[[ -z ${FIXTURE_EXTRAS-} ]] || "$FIXTURE_EXTRAS" "$1"
	# As in Perl's tarballs.
	find "$1" -type f -exec chmod a-w {} +
}

# make_tarball FILE LANGUAGE RELEASE: compressed as its name says.
make_tarball() {
	local folder
	folder=$(mktemp -d "$HERE/source.XXXXXX")
	make_source "$folder/$2-$3" "$2" "$3"
	mkdir -p "$(dirname "$1")"
	tar -C "$folder" -caf "$1" "$2-$3"
}

# greeting_patch FILE OLD NEW
greeting_patch() {
	printf '%s\n' "Description: Greet with $3" '--- a/greeting.h' '+++ b/greeting.h' '@@ -1,5 +1,5 @@' \
		' /* one */' ' /* two */' ' /* three */' "-#define GREETING \"$2\"" "+#define GREETING \"$3\"" \
		' /* four */' >"$1"
}

sum_of() {
	sha256sum <"$1" | cut -d' ' -f1
}

# make_kit: in KIT, with Perl 5.40.1 in the cache. The space in its name is part of the test.
make_kit() {
	KIT="$HERE/the kit"
	mkdir -p "$KIT"/{patches,providers}/{perl,ruby}
	cp -R "$TOP_SRCDIR"/{build,LICENSE} "$PROBESMITH" "$KIT"
	cp "$TOP_SRCDIR"/providers/perl/{perldtrace.d,verify.pl} "$KIT/providers/perl"
	chmod -R u+w "$KIT"
	echo "$KIT" >"$KIT/probesmith-uninstalled"
	echo 'perl/perldtrace.d perldtrace.d' >"$KIT/providers/perl/files"
	echo 'probe process("@LIBRARY@")' >"$KIT/providers/perl/perl.stp.in"
	printf '%s\n' greeting.patch providers.patch | tee "$KIT"/patches/{perl,ruby}/series >/dev/null
	cp "$TOP_SRCDIR/patches/perl/providers.patch" "$KIT/patches/perl"
	greeting_patch "$KIT/patches/perl/greeting.patch" stock patched

	TARBALL=$HERE/perl-5.40.1.tar.xz
	make_tarball "$TARBALL" perl 5.40.1
	cat >"$KIT/build/versions" <<-END
		default perl 5.40.1
		default ruby 3.3.8
		debian perl 5.40.1 perl_5.40.1.orig.tar.xz $(sum_of "$TARBALL")
		upstream perl 5.40.1 perl-5.40.1.tar.xz $(sum_of "$TARBALL")
		upstream ruby 3.3.8 ruby-3.3.8.tar.gz $(sum_of /dev/null)
	END
	mkdir -p "$PROBESMITH_HOME/downloads"
	cp "$TARBALL" "$PROBESMITH_HOME/downloads"
}

setup() {
	setup_fixture
}

setup_fixture() {
	need_program dtrace
	HERE=$(realpath "$BATS_TEST_TMPDIR")
	export PROBESMITH_HOME=$HERE/home PROBESMITH_DEBIAN_MIRROR=none PROBESMITH_UPSTREAM_MIRROR=none
	export TMPDIR=$HERE
	# shellcheck disable=SC2034
	DEFAULT=$PROBESMITH_HOME/installs/perl-5.40.1
	HELPERS=()
	mkdir "$HERE/bin"
	PATH=$HERE/bin:$PATH
	cd "$HERE" || return
	make_kit
}

teardown() {
	touch "$HERE/release"
	((${#HELPERS[@]} == 0)) || kill "${HELPERS[@]}" 2>/dev/null || true
}

probesmith() {
	"$KIT/probesmith" "$@"
}

# greeting [NAME]: which build runs.
greeting() {
	probesmith exec "${1:-perl}"
}

assert_nothing_listed() {
	local listed
	listed=$(probesmith list) || fail 'list failed'
	assert_equal "$listed" ''
}

assert_nothing_installed() {
	assert_nothing_listed
	assert_equal "$(ls -A "$PROBESMITH_HOME/installs" 2>/dev/null)" ''
}

# stages TEXT: the stages that a build's output names, on one line.
stages() {
	sed -n '/: interrupted$/!s/^probesmith: [^ ]*: \([a-z]*\)$/\1/p' <<<"$1" | xargs
}

# fake_tool NAME LINE...: a shell script, first in PATH.
fake_tool() {
	printf '%s\n' '#!/bin/sh' "${@:2}" >"$HERE/bin/$1"
	chmod +x "$HERE/bin/$1"
}

# serve DIRECTORY: set SERVER to its loopback URL. The paths asked for go to $HERE/requests.
serve() {
	mkdir -p "$1"
	perl "$TOP_SRCDIR/tests/harness/server.pl" "$1" >"$HERE/requests" 3>&- &
	HELPERS+=($!)
	wait_until test -s "$HERE/requests"
	# shellcheck disable=SC2034
	SERVER=http://127.0.0.1:$(head -n 1 "$HERE/requests")
	export no_proxy=127.0.0.1
}

# One tool that each stage runs.
declare -gA STAGE_TOOL=([dependencies]=cp [fetch]=ln [unpack]=chmod [patch]=patch [configure]=env
	[compile]=make [test]=make [stage]=cp [verify]=sort [publish]=mv)

# start_paused STAGE ARGS...: start probesmith in its own process group, as a shell would, and return
# once that stage waits for `release` inside its tool. Sets BUILD_PID; the output is in $HERE/paused.out.
start_paused() {
	local tool=${STAGE_TOOL[$1]} folder=$HERE/pause-$1
	mkdir -p "$folder"
	rm -f "$HERE"/{paused,release}
	cat >"$folder/$tool" <<-END
		#!/bin/sh
		if grep -hs '^== ' "\$PROBESMITH_HOME"/logs/perl-5.40.1.log | tail -n 1 | grep -qx '== $1' &&
			[ "\$(cut -d' ' -f5 /proc/\$\$/stat)" != "\$(cat '$HERE/group')" ]; then
			: >'$HERE/paused'
			until [ -e '$HERE/release' ]; do sleep 0.02; done
		fi
		exec '$(type -P "$tool")' "\$@"
	END
	chmod +x "$folder/$tool"
	# shellcheck disable=SC2016
	PATH=$folder:$PATH perl -e '$SIG{INT} = "DEFAULT"; setpgrp; open my $f, ">", shift; print $f $$; close $f; exec @ARGV' \
		"$HERE/group" "$KIT/probesmith" "${@:2}" >"$HERE/paused.out" 2>&1 3>&- &
	BUILD_PID=$!
	wait_until paused_or_ended
	[[ -e $HERE/paused ]] || fail "the build never reached $1" "$(cat "$HERE/paused.out")"
}

paused_or_ended() {
	[[ -e $HERE/paused ]] || ! kill -0 "$BUILD_PID" 2>/dev/null
}

release() {
	touch "$HERE/release"
}
