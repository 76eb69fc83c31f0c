#!/usr/bin/env bats
# The C extensions that Debian 12 compiled for its Ruby 3.1 load in ours, and are traced.

load ../../helpers/common
load ../support/ruby

setup_file() {
	local library
	/usr/bin/ruby3.1 -rmsgpack -rffi -rruby-prof -e '' ||
		fail 'this needs Debian 12, and: apt-get install ruby-msgpack ruby-ffi ruby-prof'
	"$PROBESMITH" build --keep ruby@3.1
	RUBY_BIN=$("$PROBESMITH" prefix ruby@3.1)/bin/ruby
	# shellcheck disable=SC2016 # Ruby.
	DEBIAN_LOAD_PATH=$(/usr/bin/ruby3.1 -rmsgpack -rffi -rruby-prof -e 'print $LOAD_PATH.join(":")')

	# The extensions ask for libruby by Debian's name.
	library=$("$PROBESMITH" probes --library ruby@3.1)
	ln -s "$library" "$BATS_FILE_TMPDIR/libruby-3.1.so.3.1"
	export RUBY_BIN DEBIAN_LOAD_PATH
}

@test "Debian's extensions" {
	RUBYLIB=$DEBIAN_LOAD_PATH LD_LIBRARY_PATH=$BATS_FILE_TMPDIR run_cases debian --enable-gems
}
