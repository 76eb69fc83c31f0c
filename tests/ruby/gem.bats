#!/usr/bin/env bats
# RubyGems works in our build, even in one that has no openssl.

load ../helpers/common
load support/ruby

@test "a gem with a C extension is built, installed and loaded" {
	need_ruby
	run -0 env -u MAKEFLAGS sh "$TOP_SRCDIR/build/package/interpreter/debian/tests/extension.ruby" "$RUBY_BIN"
	assert_contains "$output" 'Successfully installed twice-1.0'
}
