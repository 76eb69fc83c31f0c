#!/usr/bin/env bats
# probesmith stack on Ruby, against Thread#backtrace.
# shellcheck disable=SC2016,SC2030,SC2031

load stack

# agrees CASE...
agrees() {
	local name
	for name; do
		mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name" || return
		echo "case $name" >&2
		start_ruby "$CASES/blocked.rb" "$name"
		matches_own_backtrace
	done
}

@test "blocked in read" {
	agrees read
	expect '[.language, (.threads[0] | .tid, .main, .state)]' "[\"ruby\",$TARGET,true,\"waiting\"]"
}

@test "in a sort block, an eval, a class body and a long method" {
	agrees sort eval class long
}

@test "in a signal handler, a rescue and Ruby's own Ruby" {
	agrees signal rescue internal
}

@test "in a fiber" {
	agrees enumerator fiber
	expect '.threads[0].tid' "$TARGET"
}

@test "10,000 frames deep" {
	RUBY_THREAD_VM_STACK_SIZE=4000000 agrees deep
	expect '.threads[0].frames | length > 10000' true
}

@test "methods have their classes, also after compaction" {
	agrees compacted owners
	expect '[.threads[0].frames[] | select(.name) | "\(.package | sub("0x.*"; "")) \(.name)"]' \
		'["IO sysread","Object block","Array map","Array each","Object special","#<Class: +","Shop open","Shop::Café 日本","Shop::Café made"]'
}

@test "a refinement and a name in UTF-16 are shown as the probes show them" {
	start_ruby -e 'module Loud; refine(String) { def shout; yield; end }; refine(Array.singleton_class) { def make; yield; end }; end
		using Loud; wide = "crème".encode("UTF-16LE"); Object.define_method(wide) { $stdout.syswrite("ready\n"); sleep }
		"".shout { Array.make { send(wide) } }'
	wait_until all_asleep
	snapshot
	expect '[.threads[0].frames[] | select(.name) | "\(.package) \(.name)"]' \
		'["Kernel sleep","Object crème","#<refinement:#<Class:Array>@Loud> make","#<refinement:String@Loud> shout"]'
}

@test "suspended fibers are shown on request" {
	start_ruby -e 'def parked; Fiber.yield; end; def inner; $stdout.syswrite("ready\n"); sleep; end
		$kept = Array.new(300) { Fiber.new { parked }.tap(&:resume) } << Fiber.new { 1 }.tap(&:resume) << Fiber.new { 2 }
		other = Thread.new { $kept << Fiber.new { Fiber.yield }.tap(&:resume); sleep }; Thread.pass until other.stop?
		def outer; Fiber.new { inner }.resume; end; outer'
	wait_until all_asleep
	snapshot
	expect '.threads | length' 2
	run -0 "$PROBESMITH" stack -p "$TARGET" --fibers -o r.json -o -
	expect '[.threads[2:][] | [.state, .fiber_of, [.frames[].name | strings]]] | group_by(.) | map([length] + .[0])' \
		'[[1,"suspended",0,["resume","outer"]],[300,"suspended",0,["yield","parked"]],[1,"suspended",1,["yield"]]]'
	assert_contains "$output" "== process $TARGET, a fiber of thread $TARGET (main): suspended"
}

@test "so is the holder of a Mutex that a thread waits for" {
	start_ruby -e 'a, b, c = Array.new(3) { Mutex.new }; a.lock; c.lock
		other = Thread.new { b.lock; a.lock }; other.name = "other"; Thread.pass until other.stop?
		Thread.new { sleep 600 }; $stdout.syswrite("ready\n"); b.lock'
	wait_until all_asleep
	run -0 "$PROBESMITH" stack -p "$TARGET"
	refute_contains "$output" 'held by'
	run -0 "$PROBESMITH" stack -p "$TARGET" --locks -o r.json -o -
	expect '[.threads[].mutex_holder]' '[1,0,null]'
	assert_contains "$output" "(other): waiting for a Mutex held by thread $TARGET (main)"
}

@test "each thread has its own stack, name and id" {
	agrees threads
	expect '[.threads[].name]' '[null,"witness","queued",null]'
	expect '[.threads[].tid | numbers] | unique | length' 4
}

@test "the threads of other Ractors are shown" {
	ruby_says 'defined?(Ractor)' || skip 'this Ruby has no Ractors'
	start_ruby -e 'def inside = ($stdout.syswrite("ready\n"); Ractor.receive); Ractor.new { inside }; sleep'
	snapshot
	expect '[.threads[] | any(.frames[]; .name == "inside")]' '[false,true]'
}

@test "a forked child has its own thread id" {
	start_ruby -e 'Thread.new { Process.wait(fork { $stdout.syswrite("#$$\n"); $stdin.sysread(1) }) }.join'
	TARGET=$(<target.out)
	end_later "$TARGET"
	snapshot
	expect '[.threads[].tid]' "[$TARGET]"
}

@test "a busy process shows only stacks that it can have" {
	start_ruby "$CASES/busy.rb"
	sample_busy_target "$CASES/busy.rb"
}

@test "so does one under YJIT" {
	need_yjit
	start_ruby --yjit "$CASES/busy.rb"
	sample_busy_target "$CASES/busy.rb"
}

@test "threads that keep waking, starting and ending do not keep it from an answer" {
	start_ruby -e '50.times { Thread.new { loop { sleep 0.001 } }.name = "waker" }; $stdout.syswrite("ready\n")
		loop { Thread.new { Fiber.new { 1 }.resume }.join }'
	for _ in {1..10}; do
		snapshot
		expect '[.threads[] | select(.name == "waker")] | length' 50
	done
	is_untraced
}

@test "a damaged name gives an error for that thread alone" {
	start_ruby -robjspace -e 'def doomed; sleep; end; thread = Thread.new { doomed }; Thread.pass until thread.stop?
		$stdout.syswrite(ObjectSpace.dump(RubyVM::InstructionSequence.of(method(:doomed)).label) + "\n"); sleep'
	poke "$(jq -r .address target.out)"
	refuses 1 'cannot be read|wrong kind of data' stack -p "$TARGET" -o r.json
	expect '[.threads[] | [(.frames | length > 0), (.error | type)]]' '[[true,"null"],[false,"string"]]'
	is_untraced
}

@test "data damaged at random never crash or hang the reader" {
	start_ruby "$CASES/blocked.rb" owners
	"$TOP_BUILDDIR/tests/stack/damage" "$TARGET"
}
