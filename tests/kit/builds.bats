#!/usr/bin/env bats
# What the harness promises of the real default builds. These tests replace an install, so no other
# test may run beside them.

load ../helpers/common

setup() {
	unset PROBESMITH_TEST_PERL PROBESMITH_TEST_RUBY
}

@test 'perl -V lists every patch of the series' {
	need_perl
	local patch patches
	patches=$(grep -x '[a-z-]*\.patch' "$TOP_SRCDIR/patches/perl/series" | grep -vx providers.patch)
	run -0 "$PERL_BIN" -V
	for patch in $patches; do
		assert_contains "$output" "probesmith:$patch - "
	done
}

@test 'the miniperl of a kept tree can be traced' {
	need_perl
	need_tracing
	cp "$("$PROBESMITH" prefix --tree perl)/miniperl" "$BATS_TEST_TMPDIR"
	run -0 "$PROBESMITH" calls -- "$BATS_TEST_TMPDIR/miniperl" -e 'sub counted {} counted() for 1 .. 4321'
	[[ $(grep counted <<<"$output") == *4321* ]]
}

@test "Ruby installs with the network off, and keeps a gem of the user's" {
	need_ruby
	need_tracing
	cd "$BATS_TEST_TMPDIR"
	mkdir lib
	echo 'puts :mine' >lib/mine.rb
	echo 'Gem::Specification.new("mine", "1.0") { |s| s.summary = s.author = "x"; s.files = ["lib/mine.rb"] }' >mine.gemspec
	"$PROBESMITH" exec ruby -S gem build --silent mine.gemspec
	"$PROBESMITH" exec ruby -S gem install --silent --local --no-document mine-1.0.gem

	rm "${RUBY_BIN%/*}/erb"
	run -0 unshare -n "$PROBESMITH" build ruby --keep
	assert_contains "$output" ': stage' ': verify' 'is installed'
	[[ -x ${RUBY_BIN%/*}/erb ]]
	assert_equal "$("$RUBY_BIN" -rmine -ryaml -rzlib -ropenssl -rrake -e '')" mine
	"$PROBESMITH" exec ruby -S gem uninstall --silent mine
}
