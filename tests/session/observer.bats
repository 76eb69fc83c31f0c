#!/usr/bin/env bats
# What no count shows: a thread that spins without a call, and a JIT that stood aside.
# shellcheck disable=SC2016,SC2154

load session

# has_spun PID TICKS
has_spun() {
	(($(awk '{ print $14 + $15 }' "/proc/$1/stat") >= $2))
}

# trace_a_spin PID ARGUMENTS...: until that process has used a third of a second more.
trace_a_spin() {
	start_tracer calls -o r.json -o r.txt "${@:2}"
	proceed
	wait_until has_spun "$1" $(($(awk '{ print $14 + $15 }' "/proc/$1/stat") + 33))
	stop_tracer
}

@test "a worker that spins in one sub is named with its place, and one that sleeps or calls is not" {
	local way spinner
	need_perl && need_bpf_build && need_tracing
	start_target "$PERL_BIN" -e '$| = 1; sub work {} sub spin { print "$$\n";
		1 while getppid == $_[0] } my $master = $$;
		fork or do { work() while getppid == $master; exit }; fork or do { spin($master); exit }; sleep'
	spinner=$(<target.out)
	for way in meter probes; do
		trace_a_spin "$spinner" --via "$way" -p "$TARGET"
		expect '[.exact, (.silent_threads[] | .pid, .tid, .cpu_ns > 2e8, .label, .file, .line)]' \
			"[true,$spinner,$spinner,true,\"main::spin\",\"-e\",2]"
		assert_contains "$(<r.txt)" "thread $spinner of process $spinner" 'main::spin (-e:2)'
	done
}

@test "a Ruby thread that spins is named beside another that makes calls" {
	need_ruby
	start_target "$RUBY_BIN" --disable-gems -e '$stdout.sync = true; def work; end; def spin; puts 1; i = 0
		i += 1 while true; end
		Thread.new { spin }; loop { work; sleep 0.01 }'
	trace_a_spin "$TARGET" -p "$TARGET"
	expect "[f(\"work\").calls > 0, (.silent_threads[] | .pid, .tid != .pid, (.label | endswith(\"spin\")), .line)]" \
		"[true,$TARGET,true,true,2]"
}

@test "a JIT that stood aside is said, by either source, and only if there was one" {
	local way program='def f; end; 10.times { f; sleep 0.05 }'
	need_ruby && need_bpf_build && need_tracing
	"$RUBY_BIN" --yjit -v 2>/dev/null | grep -qF +YJIT || skip_or_fail 'this Ruby has no YJIT'
	for way in meter probes; do
		run -0 "$PROBESMITH" calls --via "$way" -o r.json -o - -- "$RUBY_BIN" --disable-gems --yjit -e "$program"
		assert_contains "$output" 'a JIT stood aside' 'the counts hold'
		expect '[.exact, .notes]' '[true,{"jit_stood_aside":1}]'
		record calls --via "$way" -- "$RUBY_BIN" --disable-gems -e "$program"
		expect '[.exact, .notes]' '[true,null]'
	done
}

@test "under --binary too, and for faults and cache, also of a process that starts later" {
	local command
	need_ruby && need_bpf_build && need_tracing && private_copy "$RUBY_BIN"
	for command in calls faults cache; do
		start_tracer "$command" --binary "$COPY" -o r.json
		"$COPY" --disable-gems --yjit -e 'def f; end; 10.times { f; sleep 0.05 }'
		stop_tracer
		# Under --binary, faults that the kernel hides from BPF are those of the whole machine.
		expect '[(.lost | del(.missed_faults)), .notes]' '[{},{"jit_stood_aside":1}]'
	done
}

@test "under --binary a thread that spins is named" {
	need_perl && need_bpf_build && need_tracing && private_copy "$PERL_BIN"
	start_target "$COPY" -e '$| = 1; sub spin { print "ready\n"; 1 while 1 } spin()'
	trace_a_spin "$TARGET" --binary "$COPY"
	expect '[.silent_threads[] | [.pid, .label]]' "[[$TARGET,\"main::spin\"]]"
}

@test "a JIT that will not take running methods back is warned of, and YJIT is not" {
	local jit
	need_ruby
	[[ $("$RUBY_BIN" -e 'print RUBY_VERSION') == 3.[34].* ]] || skip 'these two JITs are those of Ruby 3.3 and 3.4'
	for jit in rjit:1 yjit:0; do
		rm -f input target.out
		start_target "$RUBY_BIN" "--${jit%:*}" -e 'puts 1; $stdout.flush; gets'
		run -0 "$PROBESMITH" calls -p "$TARGET" -d 0.01
		assert_equal "$(grep -c 'stays interpreted until it returns' <<<"$output" || true)" "${jit#*:}"
	done
}
