#!/usr/bin/env bats
# Which calls are timed: every one of the named, however it is made and however it ends.
# shellcheck disable=SC2016

load latency

RUBY_WAYS='[["span_attribute",100,0],["span_deep",1000,0],["span_defined",100,0],["span_fiber",100,0],'
RUBY_WAYS+='["span_inherited",100,0],["span_inherited",100,0],["span_later",100,0],["span_mixed",100,0],["span_plain",500,0],'
RUBY_WAYS+='["span_raises",100,0],["span_single",100,0],["span_throws",100,0],["span_yields",100,0]]'

ruby_ways() {
	"$RUBY_BIN" "$@" "$BATS_TEST_DIRNAME/ways.rb" >untraced
	record latency --span 'span_*' -- "$RUBY_BIN" "$@" "$BATS_TEST_DIRNAME/ways.rb" >traced
	diff untraced traced
	expect_metered
	expect timed "$RUBY_WAYS"
}

@test "every way in and out of a Ruby method" {
	need_ruby && ruby_ways
}

@test "and under YJIT" {
	need_yjit && ruby_ways --yjit --yjit-call-threshold=2
}

@test "every way in and out of a Perl sub" {
	record_perl latency 'use List::Util "first";
		sub span_deep { span_deep($_[0] - 1) if $_[0] } sub span_dies { die } sub span_from { goto &span_to } sub span_to {}
		sub span_sorts { $a <=> $b } sub span_jumps { no warnings; last OUT } sub span_exits { exit }
		for (1 .. 100) { span_deep(9); eval { span_dies() }; span_from(); @x = sort span_sorts 2, 1; OUT: { span_jumps() }
			first { 1 } 1; eval { first { die } 1 } }
		eval "sub span_later {} 1" and main->span_later; span_exits()' --span 'main::span_*' --span 'list::util->first'
	expect_metered
	expect timed '[["first",200,0],["span_deep",1000,0],["span_dies",100,0],["span_exits",1,0],["span_from",100,0],'\
'["span_jumps",100,0],["span_later",1,0],["span_sorts",100,0],["span_to",100,0]]'
}

@test "workers, threads and Ractors add up" {
	record_perl latency 'use threads; sub work {} work(); for (1 .. 3) { fork or do { work() for 1 .. 10; exit } }
		1 while wait > 0; $_->join for map threads->create(sub { work() for 1 .. 100 }), 1, 2' --span work --keep 1000
	expect '[timed, (.slowest | map(.pid) | unique | length)]' '[[["work",231,0]],4]'
	record_ruby latency 'Warning[:experimental] = false; def work = 1; work; 3.times { fork { 10.times { work } } }
		Process.waitall; Array.new(2) { Ractor.new { 100.times { work } } }.each(&:take)' --span work
	expect timed '[["work",231,0]]'
}

@test "a call that is still running at the end is shown, with its stack" {
	need_ruby
	start_target "$RUBY_BIN" -e 'STDOUT.sync = true; def stuck = gets; def serve = (puts "in"; stuck); puts "ready"; gets; serve'
	start_tracer latency -p "$TARGET" --span serve -o r.json -o -
	proceed
	wait_until target_said in
	sleep 0.3
	stop_tracer
	expect '[timed, adds_up, (.slowest[0] | .running, cause, .hottest)]' '[[["serve",0,1]],true,true,"blocked_ns","Object#stuck"]'
	assert_contains "$(<report.txt)" 'and 1 still running' '(still running)'
}

@test "recursion that would exhaust the C stack is given up, and the program runs on" {
	need_yjit
	run -0 record latency --span down -- "$RUBY_BIN" --yjit -e 'def down(n) = n.zero? ? 0 : down(n - 1) + 1
		p Thread.new { down(9000) }.value'
	assert_contains "$output" 9000 'deep_spans'
	expect '[.exact, .lost.deep_spans]' '[false,1]'
}

@test "a name that matches nothing gets the nearest" {
	run -0 record_ruby latency 'class Shop; def checkout = 1; def self.open = 1; end; Shop.open; Shop.new.checkout' \
		--span 'Shop#chekout' --span 'Shop#open' --span Shop.open
	assert_contains "$output" 'Shop#chekout matched nothing; the nearest names are Shop#checkout' \
		'Shop#open matched nothing; the nearest names are Shop.open'
	expect '[.notes.unmatched_spans, timed]' '[2,[["open",1,0]]]'
	run -0 record_perl latency 'sub Shop::checkout {} Shop::checkout()' --span Shpo::checkout
	assert_contains "$output" 'the nearest names are Shop::checkout'
}

@test "with no --span it takes the outermost request method, or says that there was none" {
	record_ruby latency 'module Rails; class Engine; def call(env) = env ? call(nil) : 1; end; end; 3.times { Rails::Engine.new.call(1) }'
	expect '[.spans[] | [.package, .calls]]' '[["Rails::Engine",3]]'
	run -0 record_perl latency 'sub work {} work()'
	assert_contains "$output" 'no request method of Rack, Sidekiq, PSGI or Mojolicious was seen'
}

@test "a key is read only on request, and runs none of the program's code" {
	local perl='package Tied { sub TIEHASH { bless [] } sub FETCH { die } sub EXISTS { die } } package Text { use overload q("") => sub { die } }
		tie %tied, "Tied"; sub work {} sub jump { goto &work }
		work($_) for { id => "plain" }, { id => 7 }, { id => bless [], "Text" }, \%tied, [], undef; main->work({ id => "method" });
		jump({ id => "goto" }); work(my $empty = {}); exit keys %$empty'
	record_perl latency "$perl" --span work
	expect '[.slowest[].key] | unique' '[null]'
	record_perl latency "$perl" --span work --by-key id
	expect '[.slowest[].key | values] | sort' '["7","goto","method","plain"]'
	record_ruby latency 'def work(env) = 1; class Odd; def to_s = raise; end
		[{ "id" => "plain" }, { id: :symbol }, { "id" => 7 }, { "id" => Odd.new }, Hash.new { raise }, nil].each { work(_1) }
		work(*[{ "id" => "splat" }]); method(:work).call({ "id" => "from C" })' --span work --by-key id
	expect '[.slowest[].key | values] | sort' '["7","from C","plain","splat","symbol"]'
}

@test "other code stays compiled, and the span's callers are compiled again afterwards" {
	need_yjit
	"$RUBY_BIN" -e 'exit RUBY_VERSION >= "3.3"' || skip 'an older YJIT has no dynamic dispatch to count'
	start_target "$RUBY_BIN" --yjit-stats=quiet --yjit-call-threshold=2 -e 'STDOUT.sync = true
		def leaf = 1; def request = leaf + leaf; def serve = request
		def repeat(count) = (serve while (count -= 1) >= 0)
		def round = (repeat(100); before = stats; repeat(1000); stats - before)
		def stats = RubyVM::YJIT.runtime_stats[:num_send_dynamic]
		3.times { round }; puts "ready"; puts "round #{$.}: #{round}" while gets'
	start_tracer latency -p "$TARGET" --span request -o r.json
	proceed && wait_until target_said 'round 1'
	stop_tracer
	proceed && wait_until target_said 'round 2'
	assert_equal "$(tail -n 2 target.out | xargs)" 'round 1: 1000 round 2: 0'
	expect '[timed, .notes.jit_stood_aside]' '[[["request",1100,0]],null]'
	is_unmetered "$TARGET"
}

@test "a tracer that is killed inside a call leaves nothing, and the next one can choose other spans" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub other {} sub work { print "in\n"; <STDIN> } print "ready\n";
		<STDIN>; work(); other(); print "out\n"; <STDIN>; other(); print "done\n"; <STDIN>'
	start_tracer latency -p "$TARGET" --span work
	proceed && wait_until target_said in
	wait_until is_metered "$TRACER"
	kill -KILL "$TRACER"
	wait "$TRACER" || true
	proceed && wait_until target_said out
	is_unmetered "$TARGET"
	start_tracer latency -p "$TARGET" --span other -o r.json
	proceed && wait_until target_said 'done'
	stop_tracer
	expect timed '[["other",1,0]]'
}

@test "a Perl that forbids the CPU clock with a filter of its own lives on" {
	[[ $(uname -m) == x86_64 ]] || skip 'the numbers of the system calls are those of x86-64'
	record_perl latency 'sub work {} work();
		$code = join "", map pack("SCCL", @$_), [0x20, 0, 0, 0], [0x15, 0, 1, 228], [6, 0, 0, 0x80000000], [6, 0, 0, 0x7fff0000];
		syscall(157, 38, 1, 0, 0, 0) == 0 and syscall(157, 22, 2, $filter = pack("Sx6P", 4, $code), 0, 0) == 0 or die; work()' --span work
	expect '[timed, ([.slowest[].estimated] | sort)]' '[[["work",2,0]],[false,true]]'
}

@test "bad options are refused with the remedy" {
	local words
	for words in '--slower-than 200|with its unit' '--slower-than -1s|with its unit' '--keep 1001|from 1 to 1000' \
		'--span=|takes one name' '--via probes|leave out --via probes' "--span $(printf 'x%.0s' {1..5000})|use *"; do
		# shellcheck disable=SC2086 # The words are options.
		run -2 "$PROBESMITH" latency ${words%|*} -- true
		assert_contains "$output" "${words#*|}"
	done
	run -2 "$PROBESMITH" calls --span work -- true
	run -2 "$PROBESMITH" profile -o r.trace.json -- true
	assert_contains "$output" 'only latency has'
}

@test "an interpreter with no meter is told what it lacks" {
	need_program /usr/bin/perl
	run -1 record latency --span work -- /usr/bin/perl -e 1
	assert_contains "$output" 'has no meter' 'probesmith build perl'
}
