#!/usr/bin/env bats
# The reader that does not pause its target. What it saw is left in samples.json, and as an array in r.json.
# shellcheck disable=SC2016,SC2030,SC2031

load stack

# sample COUNT [MICROSECONDS]
sample() {
	"$TOP_BUILDDIR/tests/stack/sampler" "$TARGET" "$1" "${2-0}" >samples.json
	jq -s '{stacks: [.[:-1][] | .threads[0] + {count}]} + .[-1]' samples.json >r.json
}

start_perl() {
	need_perl
	start_target "$PERL_BIN" "$@"
}

# is_never_torn STARTER ARGUMENTS...: for both programs of that language.
is_never_torn() {
	local name
	for name in busy indirect; do
		rm -f input target.out
		"${@:2}" "$CASES/$name.$1"
		sample "${STACK_LIVE_SAMPLES:-10000}"
		kill -KILL "$TARGET"
		all_are_possible "$CASES/$name.$1"
		expect '.whole > 0 and .torn + .gone == 0' true
	done
}

@test "Perl that only calls and returns shows no stack that it cannot have" {
	is_never_torn pl start_perl
}

@test "nor does Ruby" {
	is_never_torn rb start_ruby
}

@test "nor does Ruby under YJIT, where a frame that makes no call has no line" {
	need_yjit
	is_never_torn rb start_ruby --yjit
	expect 'any(.stacks[].frames[0]; .line == 0 and (.sub | endswith("run")))' true
}

@test "a Perl that is blocked is not woken, and has the stack that a snapshot has" {
	start_perl "$CASES/blocked.pl" eval
	wait_until is_reading
	local before
	before=$(grep ctxt "/proc/$TARGET/status")
	snapshot
	mv r.json snapshot.json
	sample 20
	expect '.stacks | map([.count, .tid, .frames])' \
		"$(jq -c '[.threads[] | [20, .tid, (.frames | map({sub, file, line}))]]' snapshot.json)"
	assert_equal "$(grep ctxt "/proc/$TARGET/status")" "$before"
}

@test "Perl's callbacks, handlers and deep stacks are sampled as caller() has them" {
	local name
	for name in deep sort sort_sub callback regex begin require signal tie destroy goto try; do
		rm -f input target.out expected
		start_perl "$CASES/blocked.pl" "$name"
		wait_until is_reading
		sample 2
		jq -r '.stacks[] | "==", (.frames[] | "\(.sub)\t\(.file)\t\(.line)")' r.json | diff expected - || fail "case $name"
	done
}

@test "Ruby's are sampled at the lines that Thread#backtrace has" {
	local name
	for name in deep sort eval class signal fiber owners; do
		rm -f input target.out
		RUBY_THREAD_VM_STACK_SIZE=4000000 start_ruby "$CASES/blocked.rb" "$name"
		sample 2
		jq -r '.stacks[] | select(.name != "witness") | .frames[] | "\(.file)\t\(.line)"' r.json |
			diff <(sed 1d expected | cut -f 2-) - || fail "case $name"
	done
}

@test "Perl's XS subs, evals and top level all appear" {
	start_perl -MList::Util=sum -e 'my @list = 1 .. 50_000; syswrite STDOUT, "ready\n";
		while (1) { my $sum = sum(@list);
			eval q{ my $i; $i++ while $i < 9000 } }'
	sample 1500 200
	expect '[.stacks[].frames | map(.sub)] | unique | contains([["List::Util::sum", "(top level)"], ["(eval)", "(top level)"]])' true
	expect '[.stacks[].frames[0] | select(.sub == "List::Util::sum") | .line] | unique' '[2]'
}

@test "Ruby's garbage collection is a frame, in the thread that does it" {
	start_ruby -e 'Thread.new { sleep }.name = "idle"; $stdout.syswrite("ready\n")
		GC.start while true'
	sample 500 200
	expect '[.stacks[] | select(.frames[0].sub == "(garbage collection)") | [.name, .activity, .frames[-1].line]] | unique' '[[null,"collects",2]]'
}

@test "Ruby's threads have their ids, names and activities, also in a pid namespace" {
	need_ruby && need_root
	start_target unshare --pid --fork --kill-child "$RUBY_BIN" --disable-gems -e 'def spin(name)
			Thread.current.name = name; File.write("/proc/thread-self/comm", name); Fiber.new { nil while true }.resume
		end
		threads = %w[one two].map { |name| Thread.new { spin(name) } }
		sleep 0.3; $stdout.syswrite("ready\n"); sleep'
	TARGET=$(pgrep -P "$TARGET")
	ruby_says 'RUBY_VERSION >= "3.1"' || skip 'this release keeps no id for a thread that is in a fiber'
	wait_until grep -qx two "/proc/$TARGET/task/"*/comm
	sample 1000 1000
	local name
	for name in one two; do
		expect "[.stacks[] | select(.name == \"$name\") | .tid] | unique" "[$(grep -lx "$name" "/proc/$TARGET/task/"*/comm | cut -d / -f 5)]"
	done
	expect '[.stacks[] | select(.name) | .activity] | unique | contains(["runs", "wants lock"])' true
	expect '[.stacks[] | select(.name | not)] | max_by(.count) | [.tid, .activity]' "[$TARGET,\"blocks\"]"
}

@test "Perl's threads have their ids, although they never sleep" {
	start_perl -Mthreads -e 'threads->create(sub { 1 while 1 }) for 1, 2; syswrite STDOUT, "ready\n"; sleep'
	sample 300 1000
	expect '[.stacks[].tid] | unique' "[$(task_ids)]"
	expect '[.stacks[] | [.name, .tid]] | unique | length' 3
}

# Each piece of code has its number in its name, its file and its line.
numbers_agree() {
	sample 3000 100
	expect '[.stacks[].frames[] | select(.sub | test("made_")) | select(.line > 0) | (.sub | sub(".*_"; "")) as $n
		| [$n, .file == "file_\($n)" and .line == ($n | tonumber)]] | unique | [length > 20, all(.[1])]' '[true,true]'
	expect '[.stacks[] | select(any(.frames[]; .sub | test("made_")))] | max_by(.count).count < 1500' true
}

@test "Perl code that is freed and made again gets its own name" {
	start_perl -e 'syswrite STDOUT, "ready\n"; for my $n (1000 .. 1e9) {
		eval "\n#line $n file_$n\nsub made_$n { my \$i; \$i++ while \$i < 20_000 }"; &{"made_$n"}(); delete $::{"made_$n"} }'
	numbers_agree
}

@test "and so does Ruby code" {
	start_ruby -e '$stdout.syswrite("ready\n"); 1000.step { |n|
		eval("def made_#{n}; i = 0; i += 1 while i < 100_000; end", nil, "file_#{n}", n)
		send("made_#{n}"); Object.remove_method("made_#{n}"); GC.start }'
	numbers_agree
}

@test "Ruby's threads may come and go" {
	start_ruby -e '$stdout.syswrite("ready\n"); loop { Array.new(3) { Thread.new { 20_000.times { |i| i } } }.each(&:join) }'
	sample 2000 200
	expect '[(.stacks | map(.tid) | unique | length > 2), .torn * 100 < .whole]' '[true,true]'
}

@test "a Perl that is stopped, ends or execs is no error" {
	local ending
	for ending in 'exit' 'exec $^X, "-e", "1 while 1"' 'kill KILL => $$'; do
		rm -f input target.out
		start_perl -e 'sub f { $n++ } $SIG{USR1} = sub {' -e "$ending" -e '}; syswrite STDOUT, "ready\n"; f() while 1'
		kill -STOP "$TARGET"
		wait_until is_stopped
		sample 5
		expect '[.whole + .short, .ended]' '[5,false]'
		sample 100000000 50 3>&- &
		wait_until is_sampling
		kill -USR1 "$TARGET" && kill -CONT "$TARGET"
		wait $!
		expect '[.ended, .torn < 20]' '[true,true]'
	done
}

# It sleeps only between samples.
is_sampling() {
	local child
	for child in $(pgrep -x -P "$!" sampler); do
		(($(awk '$1 == "voluntary_ctxt_switches:" { print $2 }' "/proc/$child/status") < 100)) || return 0
	done
	return 1
}
