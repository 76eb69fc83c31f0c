#!/usr/bin/env bats
# What `probesmith profile` finds in real interpreters. Shares are held to wide margins here, which a wrong
# method still misses; `make bench-profile` measures how close they are.
# shellcheck disable=SC2016

load ../stack/stack

HERE=$TOP_SRCDIR/tests/profile
JQ_LIBRARY+='
def sum(values): [values] | add // 0;
def share($name; $figure): 100 * f($name)[$figure] / sum(.tree[$figure | sub("total"; "self")][]);
def time_by($by; $figure): . as $r | [range(.tree.parent | length) | select($r.tree[$by][.] >= 0)
	| {key: $r.texts[$r.tree[$by][.]], value: $r.tree[$figure][.]}]
	| group_by(.key) | map({key: .[0].key, value: sum(.[].value)}) | from_entries;
def most: to_entries | max_by(.value).key;'

# Programs that work for a number of CPU seconds, however busy the machine is.
SPIN_PL='use Time::HiRes qw(clock_gettime sleep); sub spin { my ($end, $i) = clock_gettime(3) + shift; until (clock_gettime(3) > $end) { $i = 0; $i++ while $i < 9000 } }'
SPIN_RB='def spin(seconds, stop = Process.clock_gettime(3) + seconds) until Process.clock_gettime(3) > stop do i = 0; i += 1 while i < 30_000 end end;'

profile_perl() {
	record_perl profile "$SPIN_PL $1" --rate 1000 "${@:2}"
}

profile_ruby() {
	record_ruby profile "$SPIN_RB $1" --rate 1000 "${@:2}"
}

# agrees_with_own_clock COMMAND...: which runs shares.pl or shares.rb.
agrees_with_own_clock() {
	record profile --rate 2000 -- "$@" 1.5 >truth.json
	expect "$(<truth.json)"' as $truth | . as $r | sum($truth[]) as $whole | sum(f($truth | keys[]).total_cpu_ns) as $found
		| [$truth | to_entries[] | .key as $name | select(.value / $whole - ($r | f($name).total_cpu_ns) / $found | fabs > 0.12)]' '[]'
	expect "sum(.tree.self_cpu_ns[]) / 1e9 / sum($(<truth.json)[])"' | . > 0.95 and . < 1.5' true
}

@test "Perl's CPU time is divided as its own clock divides it" {
	need_perl
	agrees_with_own_clock "$PERL_BIN" "$HERE/shares.pl"
	expect '[.format, .kind, .source, .estimated, .rate, .samples > 0]' '[1,"profile","samples",true,2000,true]'
}

@test "and so is Ruby's, with YJIT on" {
	need_yjit
	agrees_with_own_clock "$RUBY_BIN" --disable-gems --yjit "$HERE/shares.rb"
}

@test "a target on the sampler's only core is seen running, among others that want that core" {
	need_perl
	AS=(taskset -c "$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)")
	"${AS[@]}" "$PERL_BIN" -e '1 while 1' 3>&- &
	end_later $!
	agrees_with_own_clock "$PERL_BIN" "$HERE/shares.pl"
	[[ ! -e /proc/self/sched ]] || expect '[.notes.shared_core, time_by("state"; "samples")["waiting for a core"] > 100]' '[null,true]'
}

@test "YJIT loses no code to a profile" {
	need_yjit
	start_ruby --yjit -e 'def work(i) i + 1 end; 1000.times { |i| work(i) }
		def jit() RubyVM::YJIT.runtime_stats.values_at(:invalidation_count, :freed_iseq_count).to_s end
		before = jit; $stdout.syswrite("ready\n"); i = 0
		1000.times { i = work(i) } until IO.select([$stdin], nil, nil, 0)
		$stdout.syswrite("#{jit == before} #{RubyVM::YJIT.enabled?}\n")'
	record profile -p "$TARGET" -d 0.3 --rate 1000
	proceed && wait "$TARGET"
	assert_equal "$(tail -n 1 target.out)" 'true true'
	expect '[.samples > 0, .notes.jit_stood_aside]' '[true,null]'
}

@test "a target that waits is neither woken nor traced, and has wall time but no CPU time" {
	need_perl
	start_target "$PERL_BIN" -e 'sub listen_in { sysread STDIN, $_, 1 } syswrite STDOUT, "ready\n"; listen_in()'
	wait_until is_reading
	local before
	before=$(grep -E 'ctxt|^Sig[A-Z]..:|TracerPid' "/proc/$TARGET/status")
	record profile -p "$TARGET" -d 0.3
	assert_equal "$(grep -E 'ctxt|^Sig[A-Z]..:|TracerPid' "/proc/$TARGET/status")" "$before"
	expect '[.rate, sum(.tree.self_cpu_ns[]), share("listen_in"; "self_wall_ns"), (time_by("state"; "samples") | keys)]' '[99,0,100,["waiting"]]'
}

@test "an ordinary user profiles a command and a running process" {
	need_perl
	AS=("${AS_USER[@]}")
	profile_perl 'spin(0.3)'
	expect 'share("spin"; "total_cpu_ns") > 60' true
	yama_restricts && return
	start_target "${AS[@]}" "$PERL_BIN" -e "$SPIN_PL"' syswrite STDOUT, "ready\n"; spin(1e3)'
	record profile -p "$TARGET" -d 0.3 --rate 1000
	expect 'share("spin"; "total_wall_ns") > 90' true
}

@test "a short process that is closed to the sampler is reported as such" {
	need_perl
	AS=("${AS_USER[@]}")
	run record profile -- "$PERL_BIN" -e "$SPIN_PL"' syscall 157, 4, 0; fork ? wait : spin(1)' # PR_SET_DUMPABLE
	assert_contains "$output" 'needs the right to ptrace it'
	expect '.lost.untraced_processes > 0' true
}

@test "idle threads are in wall time alone, under their names and states" {
	profile_ruby 'def idle() sleep end; 3.times { |i| Thread.new { idle }.name = "idle #{i}" }
		Thread.new { Thread.current.name = "busy"; spin(0.5) }.join'
	expect '[share("idle"; "total_cpu_ns") < 2, share("idle"; "total_wall_ns") > 40, share("spin"; "total_cpu_ns") > 70]' '[true,true,true]'
	expect 'time_by("thread"; "self_cpu_ns") | most | test("^[0-9]+ busy$")' true
	expect 'time_by("state"; "self_cpu_ns") | with_entries(select(.value > 0)) | keys' '["running"]'
}

@test "among too many threads, the one with the GVL is sampled most, and both clocks still add up" {
	start_ruby -e "$SPIN_RB"' def light() spin(0.01) end; def heavy() spin(0.03) end
		700.times { Thread.new { sleep } }; sleep 0.01 until Thread.list.one? { _1.status == "run" }
		$stdout.syswrite("ready\n"); loop { light; heavy }'
	record profile -p "$TARGET" -d 3 --rate 300
	expect '[.notes.thinned > 0, (time_by("state"; "samples") | .running > 1.5 * .waiting / 700)]' '[true,true]'
	expect 'time_by("thread"; "self_wall_ns") | [length, (map(.) | unique | length)]' '[701,1]'
	expect '(time_by("thread"; "self_wall_ns") | add / 701) / .duration_ns > 0.9' true
	expect 'f("heavy").total_cpu_ns / f("spin").total_cpu_ns | . > 0.55 and . < 0.95' true
}

@test "a thread that waits for the GVL says so" {
	profile_ruby 'Array.new(2) { Thread.new { spin(0.4) } }.each(&:join)'
	expect 'time_by("state"; "self_wall_ns")["waiting for the GVL"] > 1e8' true
}

@test "a block has its own time and line, and a C method the line that calls it" {
	profile_ruby 'TEXT = "abc" * 100_000
		Array.new(60).each do
			i = 0; i += 1 while i < 300_000
		end
		1500.times { TEXT.count("aeiou") }'
	expect '[(.functions | map(select(.line == 2))[0] | [.name, .self_cpu_ns > 0]), share("each"; "self_cpu_ns") < 5]' '[["block in <main>",true],true]'
	expect '[f("count").native, (.lines | sort_by(-.self_cpu_ns)[:2] | map(.line) | sort)]' '[true,[3,5]]'
}

@test "the collector's time is a frame under the line that allocates" {
	profile_ruby 'KEPT = Array.new(200_000) { +"" }
		30.times { GC.start }'
	expect '[share("(garbage collection)"; "self_cpu_ns") > 30, (.lines | max_by(.self_cpu_ns).line)]' '[true,2]'
}

@test "Perl's line is the statement that does the work, and not the one that frees its temporaries" {
	profile_perl 'my $text = "ab " x 100_000; for (1 .. 25) {
		my $count = () = $text =~ /(\w+)/g;
		$total++ }'
	expect '.lines | (map(select(.line == 2))[0].self_cpu_ns) > 20 * (map(select(.line == 3))[0].self_cpu_ns // 0)' true
}

@test "a program that repeats at the very rate of the samples is not seen in one phase" {
	record_perl profile 'use Time::HiRes qw(clock_gettime); sub phase { clock_gettime(1) * 500 - int(clock_gettime(1) * 500) }
		sub early { 1 while phase() < 0.5 } sub late { 1 while phase() >= 0.5 } early(), late() until (times)[0] > 1' --rate 500
	expect 'share("early"; "total_cpu_ns") | . > 30 and . < 70' true
}

@test "forked workers and the programs that they exec are all sampled" {
	need_ruby
	RUBY_BIN=$RUBY_BIN SPIN_RB=$SPIN_RB profile_perl 'sub worker { spin(0.3); exit } fork or worker() for 1, 2;
		fork or exec $ENV{RUBY_BIN}, "--disable-gems", "-e", "$ENV{SPIN_RB} def last_one() spin(0.3) end; last_one";
		1 while wait > 0'
	expect '[time_by("process"; "self_cpu_ns")[] | select(. > 2.5e8)] | length' 3
	expect '[f("worker", "last_one") | [.language, .total_cpu_ns > 1e8]]' '[["perl",true],["ruby",true]]'
}

@test "under -p, workers that were there and one that comes later are sampled" {
	need_perl
	start_target "$PERL_BIN" -e "$SPIN_PL"' sub old { <STDIN>; spin(0.3); exit } sub new { spin(0.3); exit }
		fork or old(); syswrite STDOUT, "ready\n"; wait; fork or new(); wait'
	start_tracer profile -p "$TARGET" --rate 1000 -o r.json
	proceed && wait "$TRACER"
	expect '[f("old", "new").total_cpu_ns > 1e8]' '[true,true]'
}

@test "a target that is stopped, execs and is killed is no error" {
	need_perl
	start_target "$PERL_BIN" -e 'syswrite STDOUT, "ready\n"; $SIG{USR1} = sub { exec $^X, "-e", $ARGV[0] }; 1 while 1' \
		"$SPIN_PL"' sub second { spin(0.3) } second(); kill KILL => $$'
	start_tracer profile -p "$TARGET" --rate 1000 -o r.json
	kill -STOP "$TARGET" && wait_until is_stopped && sleep 0.2
	kill -USR1 "$TARGET" && kill -CONT "$TARGET"
	wait "$TRACER"
	expect '[time_by("state"; "samples").stopped > 0, f("second").total_cpu_ns > 0]' '[true,true]'
}

@test "no stack in a profile is one that the program cannot have" {
	start_ruby "$CASES/busy.rb"
	record profile -p "$TARGET" -d 0.7 --rate 10000
	jq -f "$HERE/stacks.jq" r.json >samples.json
	all_are_possible "$CASES/busy.rb"
}

@test "a rate that cannot be held is reported, and the wall time is still whole" {
	need_perl
	start_target "$PERL_BIN" -e 'syswrite STDOUT, "ready\n"; sleep'
	start_tracer profile -p "$TARGET" -o - -o r.json
	kill -STOP "$TRACER" && sleep 1 && kill -CONT "$TRACER" && sleep 0.2
	stop_tracer
	expect '[.exact, .lost.missed_ticks >= 90, sum(.tree.self_wall_ns[]) >= 1e9]' '[false,true,true]'
	assert_contains "$(<report.txt)" 'inexact (missed_ticks: ' 'lower --rate'
}

@test "past its cap on stacks, the time is kept and the loss is reported" {
	profile_perl 'sub left { walk(@_) } sub right { walk(@_) }
		sub walk { $_[0] ? rand 2 < 1 ? left($_[0] - 1) : right($_[0] - 1) : spin(0.001) } walk(200) for 1 .. 500' --table-size 16
	expect '[.exact, .lost.table_full > 0, (.tree.parent | length) < 20000, sum(.tree.self_cpu_ns[]) > 5e8]' '[false,true,true,true]'
}

@test "the CPU time of a thread that runs no Perl is shown as not sampled" {
	need_perl
	"${CC:-cc}" -shared -fPIC -o busy.so "$HERE/thread.c"
	record profile -- env LD_PRELOAD="$PWD/busy.so" "$PERL_BIN" -e 'select undef, undef, undef, 0.05 until (times)[0] > 0.4'
	expect 'share("(not sampled)"; "self_cpu_ns") > 80' true
}
