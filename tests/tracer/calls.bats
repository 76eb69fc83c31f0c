#!/usr/bin/env bats
# probesmith calls: counts, times and the tree. Times are checked only against sleeps and each other.
# shellcheck disable=SC2016

load tracer

@test "Perl: subs and XS are counted, with their names and callers" {
	record_perl calls 'package A; sub leaf { utf8::is_utf8("") }
		sub twice { leaf(); leaf() } twice() for 1 .. 50; leaf(); sub { 1 }->();
		sub { 2 }->()'
	expect_exact
	expect 'f("leaf") | [.package, .file, .line, .language, .native, .calls, .returns]' '["A","-e",1,"perl",false,101,101]'
	expect 'f("is_utf8") | [.package, .native, .calls]' '["utf8",true,101]'
	expect '[.functions[] | select(.name == "__ANON__") | .line]' '[2,3]'
	expect 'stacks | [.twice, ."twice;leaf", ."twice;leaf;is_utf8", .leaf]' '[50,100,100,1]'
}

@test "Perl: recursion counts its time once, and waiting is self time" {
	record_perl calls 'sub nap { select undef, undef, undef, 0.05 }
		sub odd { $_[0] ? even($_[0] - 1) : nap() } sub even { odd($_[0] - 1) } sub top { odd(200) } top()'
	expect_exact
	expect '[counts("odd"), counts("even")]' '[[101,101],[100,100]]'
	expect 'f("nap").self_ns >= 5e7' true
	expect 'f("odd").total_ns >= 5e7 and f("odd").total_ns == f("odd").self_ns + f("even").self_ns + f("nap").self_ns' true
	expect 'f("top").total_ns >= 5e7 and f("top").total_ns == ([.functions[] | select(.calls > 0).self_ns] | add) and f("top").total_ns <= .duration_ns' true
}

@test "Perl: die, goto and sort leave the stack right" {
	record_perl calls 'sub inner { die } sub outer { inner() } sub to {} sub from { goto &to } sub by { $a <=> $b }
		sub top { eval { outer() } for 1 .. 7; from(); @a = sort by 2, 1 } top()'
	expect_exact
	expect 'stacks | del(."(top level)")' '{"top":1,"top;outer":7,"top;outer;inner":7,"top;from":1,"top;to":1,"top;by":1}'
	expect 'all(.functions[]; .calls == .returns)' true
}

@test "Perl: threads have stacks of their own" {
	record_perl calls 'use threads; sub leaf {} sub run { leaf() for 1 .. 5000 }
		$_->join for map { threads->create(\&run) } 1 .. 4'
	expect_exact
	expect '[counts("leaf"), (stacks | ."run;leaf")]' '[[20000,20000],20000]'
}

@test "Perl: 20,000 frames deep" {
	record_perl calls 'sub down { down($_[0] - 1) if $_[0] } down(19999) for 1, 2'
	expect_exact
	expect '[counts("down"), (.tree.calls | map(select(. > 0)) | length)]' '[[40000,40000],20000]'
}

@test "a call that never returns has its time up to the end" {
	record_perl calls 'sub nap { select undef, undef, undef, 0.05; exec "true" } nap()'
	expect_exact
	expect '[counts("nap"), f("nap").self_ns >= 5e7]' '[[1,0],true]'
}

@test "time outside any call is the top level's: before, between and after calls, or with none" {
	record_perl calls 'sub f {} sub g { select undef, undef, undef, 0.1 }
		select undef, undef, undef, 0.05; f(); select undef, undef, undef, 0.05; g(); select undef, undef, undef, 0.05'
	expect 'f("(top level)") | [.calls, .self_ns >= 15e7, .self_ns == .total_ns]' '[0,true,true]'
	expect '([.functions[].self_ns] | add) <= .duration_ns' true
	record_perl calls 'select undef, undef, undef, 0.05'
	expect 'f("(top level)").self_ns >= 5e7' true
}

@test "a thread's top level lasts only while it lives, and a fiber has none" {
	record_perl calls 'use threads; sub nap { select undef, undef, undef, 0.2 } nap(); threads->create(sub {})->join; nap()'
	expect 'f("(top level)").self_ns <= .duration_ns - f("nap").self_ns + f("join").total_ns + f("create").total_ns' true
	record_ruby calls 'def f; end; Thread.new { f }.join; sleep 0.2; Thread.new { f }.join; sleep 0.2'
	expect 'f("(top level)").self_ns <= .duration_ns - f("sleep").self_ns + 1e8' true
	record_ruby calls 'Fiber.new { 1.abs; i = 0; i += 1 while i < 5_000_000; 1.abs }.resume'
	expect 'f("(top level)").self_ns > 0 and f("(top level)").self_ns <= .duration_ns - f("resume").total_ns' true
}

@test "a thread that made no call is told from one that did, in any pid namespace" {
	need_perl
	cat >spin.pl <<-'END'
		use threads; sub f {} $| = 1;
		async { 1 until -e "go"; f() while 1 };
		print "$$\n"; 1 while 1;
	END
	cat >run.sh <<-'END'
		rm -f go said r.json
		"$PERL_BIN" spin.pl >said &
		trap "kill $!" EXIT
		until [ -s said ]; do sleep 0.05; done
		"$PROBESMITH" calls --via probes -p $! -o r.json 2>>said &
		until grep -q Ctrl-C said; do sleep 0.05; done
		touch go
		has_run() { [ "$(cut -d' ' -f1 "$1")" -gt "$2" ]; }
		for thread in /proc/$(head -n 1 said)/task/*/schedstat; do
			least=$(($(cut -d' ' -f1 "$thread") + 100000000))
			until has_run "$thread" $least; do sleep 0.05; done
		done
		kill $! && wait $!
	END
	timeout 120 sh -e run.sh 3>&-
	expect '[.silent_threads[].tid]' "[$(head -n 1 said)]"
	timeout 120 unshare --pid --fork --mount-proc sh -e run.sh 3>&-
	expect '[.silent_threads[].tid]' "[$(head -n 1 said)]"
}

@test "a late attach counts a return with no call, and stays exact" {
	need_perl
	start_target "$PERL_BIN" -e '$| = 1; sub leaf {} sub inner { print "ready\n"; <STDIN>; leaf() }
		sub outer { inner(); leaf() } outer(); leaf()'
	start_tracer calls -p "$TARGET" -o r.json
	proceed
	wait "$TRACER"
	expect_exact
	expect '[counts("leaf"), counts("inner"), counts("outer")]' '[[3,3],[0,1],[0,1]]'
}

@test "Ruby: methods, singleton methods and C methods are told apart" {
	record_ruby calls 'class A
		def m = 5.digits
		def self.m = new.m
		def boom = raise("x")
		end
		30.times { A.m; A.new.boom rescue nil }'
	expect_exact
	expect '[.functions[] | select(.name == "m") | [.package, .line, .singleton, .calls, .returns]]' \
		'[["A",2,false,30,30],["A",3,true,30,30]]'
	expect 'f("digits") | [.package, .file, .native, .calls]' '["Integer","",true,30]'
	expect '[counts("boom"), (stacks | ."times;m;m;digits")]' '[[30,30],30]'
}

@test "Ruby: fibers and threads do not take each other's calls" {
	record_ruby calls 'def a = nil; def b = nil
		def in_fiber = (Fiber.yield; a); def in_main(f) = (f.resume; b; f.resume); def in_thread = (Thread.pass; a)
		i = 0; while (i += 1) <= 20 do in_main(Fiber.new { in_fiber }); Thread.new { in_thread }.join end'
	expect_exact
	expect 'stacks | with_entries(select(.key | test(";[ab]$")))' '{"in_main;b":20,"in_fiber;a":20,"in_thread;a":20}'
}

@test "Ruby: a fiber does not inherit the stack of an abandoned one" {
	record_ruby calls 'def stuck = Fiber.yield; 300.times { Fiber.new { stuck }.resume; GC.start if _1 % 20 == 0 }'
	expect_exact
	expect '[counts("stuck"), (stacks | .stuck)]' '[[300,0],300]'
}

@test "a forked Ruby's return joins its parent's call" {
	record_ruby calls 'def split
		fork end; Process.wait if split'
	expect '[counts("split"), f("split").line]' '[[1,2],1]'
}

@test "Debian's Ruby is traced as far as its probes go, and marked inexact" {
	need_traceable_system_ruby && private_copy /usr/bin/ruby
	run -0 record calls -- "$COPY" --disable-gems -e 'def leaf; end; def top; leaf; leaf; end
		TracePoint.new {}.enable; i = 0; top while (i += 1) <= 40'
	assert_contains "$output" 'TracePoint.new' 'inexact (upstream_provider'
	expect '[.exact, counts("leaf"), (stacks | ."top;leaf")]' '[false,[80,80],80]'
}

@test "upstream's Perl provider needs --force; this one is not position-independent" {
	build_fixture perl -no-pie
	refuses 1 'can crash the process|--force' calls -- ./perl name
	run -0 record calls --force -- ./perl name
	assert_contains "$output" 'can crash the process'
	expect '[.exact, counts("name"), f("name").line]' '[false,[1,1],2]'
}

@test "the table is sorted, cut and filtered" {
	local program='sub often {} sub Slow::one { select undef, undef, undef, 0.01 } sub all { often() for 1 .. 9; Slow::one(); Slow::one() } all()'
	rows() {
		"$PROBESMITH" calls -o r.txt "$@" -- "$PERL_BIN" -e "$program" || fail "status $?"
		awk '/-e:1/ { printf "%s %s,", $1, $4 }' r.txt
	}
	need_perl
	assert_equal "$(rows)" '9 main::often,2 Slow::one,1 main::all,'
	assert_equal "$(rows --sort total --top 1 --filter ::)" '1 main::all,'
	assert_equal "$(rows --sort NAME)" '2 Slow::one,1 main::all,9 main::often,'
	assert_equal "$(rows --filter slow::)" '2 Slow::one,'
}

@test "a terminal gets a view that refreshes" {
	need_perl && need_program script
	start_target "$PERL_BIN" -e '$| = 1; sub tick { select undef, undef, undef, 0.01 } print "ready\n"; tick() until -e "stop"'
	TERM=xterm script -qfec "${PROBESMITH@Q} calls -p $TARGET" screen </dev/null >/dev/null 3>&- &
	drawn_twice() { (($(grep -acs main::tick screen) >= 2)); }
	touch screen
	wait_until drawn_twice
	touch stop
	wait $!
	assert_contains "$(<screen)" $'\e[H\e[J'
}
