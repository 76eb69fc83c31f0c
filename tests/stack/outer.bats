#!/usr/bin/env bats
# flow and faults show the frames that were there before they attached.
# shellcheck disable=SC2016,SC2034

load stack

setup() {
	need_bpf_build && need_tracing && prepare_test
}

PERL_SERVER='use List::Util "first"; $| = 1; sub grow { $x[@x] = "a" x $_[0] }
	sub handle { print "ready\n"; <STDIN>; $y = "b" x $_[0]; grow($_[0]) }
	sub serve { first { handle(4e7) } 1; grow(4e7) }
	serve(); grow(4e7)'

RUBY_SERVER='class Server; def grow; "a" * 40_000_000; end
	def handle; $stdout.syswrite("ready\n"); $stdin.sysread(1); grow; end
	def self.serve; new.handle; yield; end; end
	Server.serve { Server.new.grow }; Server.new.grow'

# trace SUBCOMMAND: from where the target waits to its end.
trace() {
	wait_until all_asleep
	start_tracer "$1" -p "$TARGET" -o r.json -o -
	proceed
	wait "$TRACER"
	expect_exact
}

# The call paths in which there were many faults.
heavy_paths() {
	expect '. as $r | [range(.tree.parent | length) as $i | select($r.tree.minor_faults[$i] > 15) | $r | stack($i) | join(";")] | map(select(. != "(top level)")) | sort' "$1"
}

@test "flow shows Perl's outer frames before the first event" {
	need_perl
	start_target "$PERL_BIN" -e "$PERL_SERVER"
	trace flow
	assert_equal "$(head -n 6 report.txt)" "== process $TARGET, thread $TARGET
.. (top level) (-e:4)
.. main::serve (-e:3)
.. main::__ANON__ (-e:3)
.. main::handle (-e:2)
-> main::grow (-e:1)"
	expect '[.outer[].name]' '["(top level)","serve","__ANON__","handle"]'
	expect '[.events[].event] | unique' '["entry","return"]'
}

@test "flow shows Ruby's" {
	need_ruby
	start_target "$RUBY_BIN" --disable-gems -e "$RUBY_SERVER"
	trace flow
	assert_equal "$(sed -n 2,6p report.txt)" '.. <main> (-e:4)
.. Server.serve (-e:3)
.. Server#handle (-e:2)
.. IO#sysread (-e:2)
-> Server#grow (-e:1)'
	expect '.outer[0].fiber == .events[0].fiber' true
}

@test "faults go to Perl's outer frames for as long as they run" {
	need_perl
	start_target "$PERL_BIN" -e "$PERL_SERVER"
	trace faults
	heavy_paths '["grow","serve;grow","serve;handle","serve;handle;grow"]'
	expect '[counts("serve"), counts("handle")]' '[[0,1],[0,1]]'
}

@test "and to Ruby's, which give no return" {
	need_ruby
	start_target "$RUBY_BIN" --disable-gems -e "GC.disable; $RUBY_SERVER"
	trace faults
	heavy_paths '["grow;*","serve;grow;*","serve;handle;grow;*"]'
}

@test "an outer Ruby frame and a later call are one function" {
	need_ruby
	start_target "$RUBY_BIN" --disable-gems -e 'module A; def self.step; $stdout.syswrite("ready\n"); $stdin.sysread(1) if $n == 1; end; end
		$n = 1; A.step; $n = 2; A.step'
	trace faults
	expect 'f("step") | [.package, .singleton, .line, .calls]' '["A",true,1,1]'
}

@test "a Perl that is busy when the tracer comes has every call under the right callers" {
	need_perl
	start_target "$PERL_BIN" "$CASES/busy.pl"
	for _ in 1 2 3; do
		record faults -p "$TARGET" -d 0.1
		expect_exact
		expect 'stacks | length > 2' true
		expect 'stacks | keys - ["(top level)", "warm", "warm;red", "warm;doomed", "cold", "cold;cold", "cold;blue", "cold;cold;blue", "ordered"]' '[]'
	done
}

@test "a target in another pid namespace has them too" {
	need_perl
	start_target unshare --pid --fork --kill-child "$PERL_BIN" -e "$PERL_SERVER"
	trace faults
	heavy_paths '["grow","serve;grow","serve;handle","serve;handle;grow"]'
}
