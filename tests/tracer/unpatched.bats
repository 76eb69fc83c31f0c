#!/usr/bin/env bats
# probesmith cache and the ftrace script on an unpatched Ruby: Debian's, or UNPATCHED_RUBY.
# shellcheck disable=SC2016

load tracer

SCRIPT=$TOP_SRCDIR/examples/ftrace/cache-rate.sh

# After a line of input: 3000 hits and 1000 misses, then 2000 calls that only the global cache sees.
PROGRAM='class A; def m; end; end; class B < A; def m; end; end; both = [A.new, B.new]; a = both[0]
	round = 0
	while round < 2
		$stdout.syswrite("line\n"); $stdin.sysread(1) if round == 1
		i = 0; while i < 1000; both[i % 2].m; a.m; a.__send__(:m); a.__send__(:m); i += 1; end
		round += 1
	end
	Process.kill(9, $$)'

copy_ruby() {
	local ruby=${UNPATCHED_RUBY:-/usr/bin/ruby}
	if [[ -z ${UNPATCHED_RUBY-} ]]; then
		need_traceable_system_ruby && private_copy "$ruby"
	else
		COPY=$ruby
	fi
	VERSION=$("$COPY" --disable-gems -e 'print RUBY_VERSION')
}

start_program() {
	start_target "$COPY" --disable-gems -e "$PROGRAM"
	is_reading() { (($(grep -c line target.out) == 2)); }
	wait_until is_reading && wait_until target_is_waiting
}

finish_program() {
	local status=0
	proceed
	wait "$TARGET" || status=$?
	assert_equal "$status" 137
}

# The program's last line adds a cold site, and C code may add one or two.
expect_known_counts() {
	local pattern='^misses: {8}100[1-3];hits: {10}3000;hit rate: {4}74\.9[4-8]%;'
	if [[ $VERSION != 2.* ]]; then
		pattern='^misses: {8}100[1-3];misses/s: +[0-9]+;.*There is no hit rate'
	fi
	[[ $(tr '\n' ';' <report.txt) =~ $pattern ]] || fail "$(<report.txt)"
	assert_contains "$(<report.txt)" 'inline method cache'
}

@test "--binary counts a known program" {
	copy_ruby
	start_program
	start_tracer cache --binary "$COPY" -d 600 -o - -o r.json
	finish_program
	stop_tracer
	expect_known_counts
	expect '[.source, .cache, .exact, .lost]' '["symbols","inline",false,{"unpatched":1}]'
	[[ $VERSION == 2.* ]] || expect .hits null
}

@test "-p calibrates on the library that is mapped, though it was replaced" {
	copy_ruby
	start_program
	[[ -z ${LIBRARY-} ]] || { echo other >new && mv -f new "$LIBRARY"; }
	start_tracer cache -p "$TARGET"
	finish_program
	wait "$TRACER"
	expect_known_counts
}

@test "--global counts where DWARF allows it, and else says why not" {
	copy_ruby
	if [[ $VERSION == 2.3.* ]]; then
		start_program
		start_tracer cache --global -p "$TARGET" -o r.json
		finish_program
		wait "$TRACER"
		expect '[.cache, .hits >= 3000 and .hits < 3010, .misses >= 0 and .misses < 10]' '["global",true,true]'
	elif [[ $VERSION == 2.* ]]; then
		refuses 1 'no symbols or DWARF for its global cache' cache --global --binary "$COPY" -d 1
	else
		refuses 1 'not a Ruby 2|leave out --global' cache --global --binary "$COPY" -d 1
	fi
}

# bats test_tags=debian
@test "a symbol that counts something else is refused" {
	copy_ruby
	# Give the name that stands for a miss to a function that __send__ calls, too.
	local address text
	address=$(nm -D "$LIBRARY" | awk '$3 == "rb_check_id" { print $1 }')
	text=$(objdump -h "$LIBRARY" | awk '$2 == ".text" { print $4 }')
	objcopy --add-symbol "rb_vm_search_method_slowpath=.text:$((0x$address - 0x$text)),function,local" "$LIBRARY"
	refuses 1 'failed calibration|__send__ gave 1000 misses and not 0' cache --binary "$COPY" -d 1
	run -1 with_tracefs "$SCRIPT" "$COPY" 1
	assert_contains "$output" 'no functions that count a known workload'
}

TRACEFS=(unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"' -)

with_tracefs() {
	"${TRACEFS[@]}" "$@"
}

# state_of PID: what that run of the script has in tracefs.
state_of() {
	with_tracefs sh -c 'cat /sys/kernel/tracing/uprobe_events; ls /sys/kernel/tracing/instances' | grep "probesmith_$1[/_]" || true
}

@test "the ftrace script counts the same, and removes what it made" {
	copy_ruby
	start_program
	start_tracing env --default-signal=INT "${TRACEFS[@]}" "$SCRIPT" "$COPY" 600
	local state
	state=$(state_of "$TRACER")
	finish_program
	stop_tracer
	assert_contains "$state" "p:probesmith_$TRACER/misses" "probesmith_${TRACER}_misses"
	expect_known_counts
	assert_equal "$(state_of "$TRACER")" ''
}

@test "the ftrace script cleans up when it is terminated, and refuses bad arguments" {
	copy_ruby
	start_tracing "${TRACEFS[@]}" "$SCRIPT" "$COPY" 600
	assert_contains "$(state_of "$TRACER")" "p:probesmith_$TRACER/"
	kill -TERM "$TRACER"
	wait "$TRACER" || true
	assert_equal "$(state_of "$TRACER")" ''
	run -2 "$SCRIPT" "$COPY" soon
	run -1 "$SCRIPT" "$SCRIPT" 1
	assert_contains "$output" 'is a wrapper' RbConfig.ruby
}
