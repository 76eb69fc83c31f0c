#!/usr/bin/env bats
# The installed Ruby, apart from its probes.

load ../helpers/common
load support/ruby

setup() {
	need_ruby
}

@test "a gem with a C extension is built, installed and loaded, even without openssl" {
	run -0 env -u MAKEFLAGS sh "$TOP_SRCDIR/build/package/interpreter/debian/tests/extension.ruby" "$RUBY_BIN"
	assert_contains "$output" 'Successfully installed twice-1.0'
}

@test "no library looks for others outside the prefix" {
	run -0 find "${RUBY_BIN%/bin/*}" -name '*.so' -exec objdump -p {} +
	assert_equal "$(awk '$1 ~ /^R(UN)?PATH$/ { print $2 }' <<<"$output" | sort -u)" "${RUBY_BIN%/bin/*}/lib"
}
