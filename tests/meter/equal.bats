#!/usr/bin/env bats
# The meter and the probes count the same.
# shellcheck disable=SC2016

load meter

export PERL_HASH_SEED=1

@test "Perl: every case of the probes' own tests" {
	local file compared=0
	need_perl
	for file in "$TOP_SRCDIR"/tests/perl/cases/*.pl "$BATS_TEST_DIRNAME"/programs/*.pl; do
		# A case that this Perl is too old for has nothing to compare.
		! grep -q '^# needs: ' "$file" || env -C "${file%/*}" "$PERL_BIN" -c "$file" &>/dev/null || continue
		echo "$file"
		both_ways calls env -C "${file%/*}" "$PERL_BIN" "${file##*/}"
		# The meter takes in a child's inherited frames, and gives a new thread's CLONE no caller.
		if grep -qE 'fork|use threads' "$file"; then
			expect_same functions
		else
			expect_same '[functions, edges] | add'
		fi
		((++compared))
	done
	((compared > 70)) || fail "only $compared cases were compared"
}

@test "Perl: pod2man, json_pp and piconv" {
	need_perl
	local bin=${PERL_BIN%/*} pod
	pod=$("$PERL_BIN" -MConfig -e 'print "$Config{privlib}/pod/perlsub.pod"')
	both_ways calls "$PERL_BIN" "$bin/pod2man" "$pod"
	expect_success
	expect_same '[functions, edges] | add'
	cp probes.json input.json
	both_ways calls sh -c 'head -c 99999 "$2" | jq -Rn "[inputs][:40]" | "$0" "$1"' "$PERL_BIN" "$bin/json_pp" input.json
	expect_success
	expect_same '[functions, edges] | add'
	both_ways calls "$PERL_BIN" "$bin/piconv" -f utf8 -t UTF-16 "$pod"
	expect_success
	expect_same '[functions, edges] | add'
}

@test "Ruby: calls, in programs that unwind, redefine, rename, compact and switch" {
	local file
	need_ruby
	for file in "$BATS_TEST_DIRNAME"/programs/*.rb; do
		echo "$file"
		both_ways calls "$RUBY_BIN" --disable-gems -W0 "$file"
		assert_equal "$(<meter.out)" 'done'
		expect_same '[functions, edges] | add'
	done
}

@test "Ruby: lookups, in the same programs" {
	local file
	need_ruby
	for file in "$BATS_TEST_DIRNAME"/programs/*.rb; do
		echo "$file"
		both_ways cache "$RUBY_BIN" --disable-gems -W0 "$file"
		assert_equal "$(<meter.out)" 'done'
		expect_same sites
	done
}

@test "Ruby: RDoc, with the JIT if there is one" {
	need_ruby
	local program='require "rdoc"; 2.times { RDoc::Markup::ToHtml.new(RDoc::Options.new).convert("= A\n\n* _b_ +c+\n" * 20) }'
	local ruby=("$RUBY_BIN" --disable-gems -e 'GC.disable')
	! "$RUBY_BIN" --yjit -v 2>/dev/null | grep -qF +YJIT || ruby+=(--yjit --yjit-call-threshold=1)
	# Ruby seeds its hashes at random, so RubyGems and eql? do not do the same in every run.
	local own='map(select(.[0] | test("^[^>]*/rdoc/") and (contains("eql?") | not)))'
	both_ways calls "${ruby[@]}" -e "$program"
	expect_success
	expect_same "[functions, edges] | add | $own"
	both_ways cache "${ruby[@]}" -e "$program"
	expect_success
	expect_same "sites | $own"
}
