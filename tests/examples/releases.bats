#!/usr/bin/env bats
# What releases of bpftrace do differently. `make check-distros` runs this under the later ones.
# shellcheck disable=SC2016 # The dollars belong to Perl and Ruby.

load launcher

# On one processor, bpftrace keeps its lines in order.
first_cpu() {
	awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status
}

# rate_of CODE: sets RATE to cache-rate's report on a Ruby that is traced from the time that CODE calls pause.
rate_of() {
	rm -f input output messages
	mkfifo input
	"$RUBY_BIN" --disable-gems -e 'def pause; $stdout.syswrite("ready\n"); $stdin.sysread(1); end' -e "$1" \
		<input >output 3>&- &
	local ruby=$!
	STARTED+=("$ruby")
	exec 4>input
	wait_until grep -qs ready output
	wait_until grep -q ') S ' "/proc/$ruby/stat"
	start_example cache-rate -p "$ruby"
	echo >&4
	wait "$LAUNCHER"
	RATE=$(<report)
}

@test 'cache-rate is right when only one of its counters has counted' {
	need_ruby && need_program bpftrace && need_tracing
	# The first round warms each site, and the second, of two calls of its own and Process.kill, only hits.
	rate_of 'def f; end; i = 0
		while (i += 1) < 3 do pause if i == 2; f; f; Process.kill(i == 2 ? 9 : 0, $$) end'
	assert_equal "$RATE" '3 hits, 0 misses, hit rate 100.0%'
	rate_of 'pause; exit!(0)'
	assert_equal "$RATE" '0 hits, 1 misses, hit rate 0.0%'
}

# Without tracefs the launcher gives bpftrace a mount namespace of its own, where it finds files another way.
@test 'a call counts once, whether or not tracefs is mounted' {
	need_bpftrace
	local type
	for type in tracefs tmpfs; do
		run -0 unshare --mount sh -ec 'umount -qR /sys/kernel/tracing || true
			mount -t "$0" none /sys/kernel/tracing; exec "$@"' "$type" \
			"$PROBESMITH" example subs -- "$PERL_BIN" -e 'sub f {} f() for 1 .. 7'
		assert_contains "$output" "$(row 7 f -e)"
	done
}

@test 'depths go past what a byte holds' {
	need_bpftrace
	taskset -c "$(first_cpu)" "$PROBESMITH" example subs-tree -o report -- \
		"$PERL_BIN" -e 'sub down { down($_[0] - 1) if $_[0] > 1 } down(300)'
	assert_equal "$(awk '{ print (match($0, /[^ ]/) - 1) / 2 }' report | xargs)" \
		"$({ seq 0 299 && seq 299 -1 0; } | awk '{ print ($1 < 100 ? $1 : 100) }' | xargs)"

	echo 'do "./self.pl" if ++$::depth < 300' >self.pl
	taskset -c "$(first_cpu)" "$PROBESMITH" example load-time -o report -- "$PERL_BIN" -e 'do "./self.pl"'
	# Each file's time holds that of the one before it, which it loaded.
	assert_equal "$(awk '$1 >= last && $1 - $3 - last <= 1 { n++ } { last = $1 } END { print n }' report)" 300
}

@test 'either name of each limit is obeyed, and a full table costs one message and no row' {
	need_bpftrace
	local names
	for names in 'STRLEN MAP_KEYS_MAX' 'MAX_STRLEN MAX_MAP_KEYS'; do
		run -1 env "BPFTRACE_${names% *}=16" "BPFTRACE_${names#* }=4" "$PROBESMITH" example subs -o report -- \
			"$PERL_BIN" -e 'eval "sub s${_}_4567890abcdefgh {} s${_}_4567890abcdefgh()" for 1 .. 9'
		assert_contains "$output" 'cut some names at 1' 'map is full' ' above 4.'
		assert_equal "$(grep -c 'map is full' <<<"$output")" 1
		assert_equal "$(grep -vE '^(probesmith: |  Run again )' <<<"$output")" ''
		assert_equal "$(grep -cE '^ +1 s[1-4]_4567890abcdef? +\(eval [0-9]+\)$' report) of $(wc -l <report)" '8 of 10'
	done
}

@test 'a limit that is not a number is refused' {
	need_bpftrace
	BPFTRACE_MAX_MAP_KEYS=many run -1 "$PROBESMITH" example subs -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" "takes a number of keys, not 'many'"
	[[ ! -e ran ]]
}

@test "a script that bpftrace refuses ends with bpftrace's own error, and none of its warnings" {
	need_bpftrace
	mkdir kit
	cp -R "$TOP_SRCDIR"/{build,examples} kit
	sed -i 's/count()/no_such_function()/' kit/examples/bpftrace/subs.bt
	PROBESMITH_DATADIR=$PWD/kit PROBESMITH_BIN=$PROBESMITH run -1 kit/examples/launch subs -- "$PERL_BIN" -e 1
	assert_contains "$output" ERROR no_such_function 'did not attach'
	refute_contains "$output" WARNING MEMLOCK
}

# Until 0.24 bpftrace does not find the probes of such a file, and says nothing.
@test 'a process whose library has been replaced is traced or refused, and never reported idle' {
	need_ruby && need_program bpftrace && need_tracing
	local library
	library=$("$PROBESMITH" probes --library "$RUBY_BIN")
	cp "$library" libruby.so
	LD_PRELOAD=$PWD/libruby.so "$RUBY_BIN" --disable-gems -e 'File.delete("libruby.so"); loop { sleep 0.01 }' 3>&- &
	STARTED+=("$!")
	wait_until test ! -e libruby.so
	run "$PROBESMITH" example cache-rate -d 0.5 -p "${STARTED[0]}"
	if ((status == 0)); then
		[[ ${lines[-1]} == [1-9]*' hits, '* ]] || fail "$output"
	else
		assert_contains "$output" 'cannot find every probe' 'may have been replaced' 'did not attach'
		refute_contains "$output" ' hits'
	fi
}
