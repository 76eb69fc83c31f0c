#!/usr/bin/env bats
# probesmith example: how it finds a tracer and a target, and what it says when it cannot.
# shellcheck disable=SC2016 # The dollars belong to Perl.

load launcher

# path_without PROGRAM...: a PATH that has everything else.
path_without() {
	mkdir bin
	ln -s /usr/bin/* bin
	(cd bin && rm -f -- "$@")
	echo "$PWD/bin"
}

@test 'every job is listed, and has a script for each tracer that says what it answers, how to run it and what it prints' {
	local script job tracer
	run -0 "$PROBESMITH" example
	for script in "$TOP_SRCDIR"/examples/{bpftrace,dtrace,systemtap}/*; do
		job=${script##*/}
		[[ $output =~ $'\n  '${job%%.*}\ +[A-Z][^$'\n']*\? ]] || fail "not listed: $job"
	done
	for job in "$TOP_SRCDIR"/examples/bpftrace/*.bt; do
		job=$(basename "$job" .bt)
		for tracer in bpftrace dtrace systemtap; do
			run -0 "$PROBESMITH" example "$job" --tracer "$tracer"
			[[ ${lines[1]} == ' * '*\? && $output == *' * Usage: '*"$job."*$' * Output:\n *   '* ]] ||
				fail "$job for $tracer has an incomplete heading"
			refute_contains "$output" '"/'
		done
	done
}

@test 'a mistake in the arguments is named, with status 2' {
	local words message
	while IFS='|' read -r words message; do
		read -ra words <<<"$words"
		run -2 "$PROBESMITH" example "${words[@]}"
		assert_contains "$output" "$message"
	done <<-'END'
		nonsense -p 1|unknown job 'nonsense'
		../launch|unknown job
		subs --tracer strace|unknown tracer 'strace'
		subs -p 1x|not a process id
		subs -p 1 -- perl|not both
		subs perl|put -- before a command
		subs --|no command after --
		-p 1|name a job
		subs --limit 5 -p 1|for slow-subs and slow-methods only
		churn|ask for churn.perl or churn.ruby
		subs.perl|unknown job
		slow-subs --limit 1.5 -p 1|whole number
		subs -d 0 -p 1|-d takes seconds
		subs --duration=1m -p 1|-d takes seconds
		subs -d 1|-d needs
	END
}

@test 'with no tracer it names the packages, and says that dtrace is only the shim' {
	need_program dtrace
	[[ ! -x /usr/sbin/dtrace ]] || skip 'this machine has a real DTrace'
	PATH=$(path_without bpftrace stap) run -1 "$PROBESMITH" example subs -- perl -e 1
	assert_contains "$output" 'package bpftrace' 'package systemtap' "only SystemTap's shim"
}

@test 'without the privilege it says what is needed, and does not run the command' {
	need_bpftrace
	run -1 setpriv --bounding-set -sys_admin "$PROBESMITH" example subs -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" 'needs root'
	[[ ! -e ran ]]
}

@test 'a target that cannot be traced is refused, with the cause' {
	need_bpftrace
	cp /usr/bin/perl .
	run -1 "$PROBESMITH" example subs -- ./perl -e 'mkdir "ran"'
	assert_contains "$output" 'has no probes' 'probesmith build perl'
	run -1 "$PROBESMITH" example methods --interpreter "$PERL_BIN" -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" 'a job for Ruby, but the target runs Perl'
	run -127 "$PROBESMITH" example subs -- ./missing
	assert_contains "$output" 'no such program'
	touch plain
	run -126 "$PROBESMITH" example subs -- ./plain
	assert_contains "$output" 'not an executable file'
	run -1 "$PROBESMITH" example subs -p 999999999
	assert_contains "$output" 999999999
	run -1 "$PROBESMITH" example subs -o missing/report -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" "cannot write to 'missing/report'"
	[[ ! -e ran ]]
}

@test 'a command is traced from its start, and keeps its input, output, environment and status' {
	need_bpftrace
	run -7 --separate-stderr "$PROBESMITH" example subs -- "$PERL_BIN" -e \
		'sub early {} BEGIN { early() for 1 .. 3 } print <STDIN>, $ENV{LD_PRELOAD} // "unset"; exit 7' <<<typed
	assert_equal "$output" $'typed\nunset'
	# shellcheck disable=SC2154 # run sets it.
	assert_contains "$stderr" "Subs called into:" "$(row 3 early -e)"
}

@test "a script's interpreter is found on its first line, through env and a path with spaces" {
	need_bpftrace
	printf '%s\n' '#!/usr/bin/env perl' 'sub counted {} counted() for 1 .. 5' >'my scrïpt'
	chmod +x 'my scrïpt'
	PATH=${PERL_BIN%/*}:$PATH "$PROBESMITH" example SUBS -o 'the report' -- './my scrïpt'
	assert_contains "$(<'the report')" "$(row 5 counted './my scrïpt')"
}

@test "a job for both languages takes the command's, or says that it cannot tell" {
	need_bpftrace
	run -0 "$PROBESMITH" example churn -- env "$PERL_BIN" -e 'eval "$_" for 1 .. 3'
	assert_contains "$output" '3 -e:1 eval' ' -e:0 Regexp'
	run -1 "$PROBESMITH" example churn.ruby -- "$PERL_BIN" -e 'mkdir "ran"'
	assert_contains "$output" 'a job for Ruby, but the target runs Perl'
	run -1 "$PROBESMITH" example churn -- mkdir ran
	assert_contains "$output" "cannot tell which interpreter 'mkdir' will run" --interpreter
	[[ ! -e ran ]]
}

@test 'a job is refused if the interpreter is too old for its probes' {
	need_bpftrace
	LC_ALL=C sed 's/object__free/object__gone/g' "$("$PROBESMITH" probes --library "$PERL_BIN")" >libperl.so
	run -1 "$PROBESMITH" example live-objects --interpreter ./libperl.so -- mkdir ran
	assert_contains "$output" 'has no object-free probe' 'needs Perl 5.36 or later'
	[[ ! -e ran ]]
}

@test 'a static interpreter is traced from its start' {
	need_bpftrace
	cp "$("$PROBESMITH" prefix --tree perl)/miniperl" .
	run -0 "$PROBESMITH" example subs -- ./miniperl -e 'sub early {} BEGIN { early() for 1 .. 3 }'
	assert_contains "$output" "$(row 3 early -e)"
}

@test "names stay text, and cut names are reported" {
	need_bpftrace
	run -0 "$PROBESMITH" example subs -- "$PERL_BIN" -MSub::Util=set_subname -e \
		'set_subname($_, sub {})->() for "red\e[31m", "\$(touch ran) %s", "x" x 200'
	assert_contains "$output" "$(row 1 'red?[31m' -e)" "$(row 1 '$(touch ran) %s' -e)"
	[[ $output == *'cut some names at 14'[34]' bytes'* ]]
	[[ ! -e ran ]]
}

@test 'a signal ends the tracing with a report, and the process runs on' {
	need_bpftrace
	start_perl 1
	start_example subs -p "$TARGET"
	echo traced >&4
	wait_until grep -qs traced output

	kill -TERM "$LAUNCHER"
	wait "$LAUNCHER"
	assert_contains "$(<report)" "$(row 1 echo -e)"
	echo after >&4
	exec 4>&-
	wait "$TARGET"
	assert_equal "$(<output)" $'ready\ntraced\nafter'
}

@test '-d ends the tracing with a report, and the process runs on' {
	need_bpftrace
	start_perl 'sub tick {} until (-e "stop") { print "ready\n"; tick(); select undef, undef, undef, 0.01 }'
	run -0 "$PROBESMITH" example subs -d 0.5 -p "$TARGET" 4>&-
	assert_contains "$output" ' tick '
	refute_contains "$output" children
	kill -0 "$TARGET"
}

@test 'after -d a command runs on untraced, and its status still counts' {
	need_bpftrace
	run -5 "$PROBESMITH" example subs -d.2 -o report -- "$PERL_BIN" -e \
		'sub late {} alarm 120; select undef, undef, undef, 0.05 until -s "report"; late(); exit 5'
	assert_contains "$(<report)" 'Subs called into:'
	refute_contains "$(<report)" late
}

@test "it says that a server's workers are left out, and names them" {
	need_bpftrace
	start_perl 'if (!fork) { print "worker $$\n"; <STDIN>; exit }'
	wait_until grep -qs worker output
	run -0 "$PROBESMITH" example subs -d 0.5 -p "$TARGET" 4>&-
	assert_contains "$output" "leaves out the children of process $TARGET ($(sed -n 's/^worker //p' output))"
}

@test 'it says so too of a child that is soon gone' {
	need_bpftrace
	run -0 "$PROBESMITH" example subs -o report -- "$PERL_BIN" -e 'fork or exit; wait; sleep 2'
	assert_contains "$output" 'leaves out the children'
}

@test "upstream's method probes are armed in a running Ruby only with --force" {
	need_program bpftrace
	need_traceable_system_ruby
	need_tracing
	local ruby
	cp "$(ldd /usr/bin/ruby | awk '/libruby/ { print $3 }')" .
	export LD_LIBRARY_PATH=$PWD
	/usr/bin/ruby --disable-gems -e 'File.write("ready", ""); sleep' 3>&- &
	ruby=$!
	STARTED+=("$ruby")
	wait_until test -e ready

	for job in methods method-time method-flow; do
		run -1 "$PROBESMITH" example "$job" -d 0.1 -p "$ruby"
		assert_contains "$output" 'can crash the process' --force
		refute_contains "$output" bpftrace
	done
	run "$PROBESMITH" example methods -d 0.1 --force -p "$ruby"
	assert_contains "$output" 'can crash the process' bpftrace
	run "$PROBESMITH" example methods -- /usr/bin/ruby -e 1
	assert_contains "$output" 'can crash the process' bpftrace
	run -0 "$PROBESMITH" example gc-pauses -d 0.1 -p "$ruby"
	refute_contains "$output" crash
}

@test 'dies falls back on the die probe in a Perl that has no exception probe' {
	need_bpftrace
	"$PERL_BIN" -0777 -pe 's/perl\0exception\0/perl\0something\0/' \
		"$("$PROBESMITH" prefix --tree perl)/miniperl" >miniperl
	chmod +x miniperl
	run -0 "$PROBESMITH" example dies -- ./miniperl -e 'eval { die "two\nlines\n" } for 1, 2'
	assert_contains "$output" 'has no exception probe' '       2 -e:1 two?lines?'
}
