#!/usr/bin/env bats
# probesmith cache, on our Ruby.

load tracer

@test "each site has its hits, misses, reasons, classes and line" {
	need_ruby
	cat >sites.rb <<-'END'
		class A; def one; end; def two; end; def three; end; end; class B < A; end
		a = A.new; both = [a, B.new]
		100.times { a.one }
		100.times { |i| both[i % 2].two }
		100.times { A.class_eval { def three; end }; a.three }
	END
	record cache -o r.txt -- "$RUBY_BIN" --disable-gems sites.rb
	expect_exact
	expect 'site("one") | [.file, .line, .hits, .misses, .reasons, .classes]' '["sites.rb",3,99,1,{"cold":1},{"A":100}]'
	expect 'site("two") | [.hits, .reasons, .classes, .code]' \
		'[0,{"class_changed":99,"cold":1},{"A":50,"B":50},"100.times { |i| both[i % 2].two }"]'
	expect 'site("three").reasons' '{"invalidated":99,"cold":1}'
	expect '.invalidations[0] | [.class, .method, .file, .line, .count >= 100]' '["A","three","sites.rb",5,true]'
	expect '[.hits, .misses] == [([.sites[].hits] | add), ([.sites[].misses] | add)]' true
	assert_contains "$(<r.txt)" 'two (sites.rb:4)' 'classes: A 50, B 50' 'reasons: class_changed 99, cold 1' 'A#three (sites.rb:5)'
}

@test "a running program's lines are found from its own directory and root" {
	need_ruby && mkdir app hidden
	# shellcheck disable=SC2016 # Ruby.
	printf '%s\n' '$stdout.syswrite("ready\n"); $stdin.gets; 1.abs; far; $stdout.syswrite("done\n"); sleep' >app/near.rb
	# shellcheck disable=SC2016 # The inner shell's.
	start_target unshare --mount sh -c 'mount -t tmpfs none hidden && echo "def far; 1.ord; end" >hidden/far.rb &&
		cd app && exec "$0" --disable-gems -r ../hidden/far.rb near.rb' "$RUBY_BIN"
	start_tracer cache -p "$TARGET" -o r.json
	proceed
	wait_until target_said 'done'
	stop_tracer
	expect '[(site("abs") | .file, (.code | contains("1.abs"))), site("ord").code]' '["near.rb",true,"def far; 1.ord; end"]'
}

@test "sites of different programs that have the same number are kept apart" {
	need_ruby
	record_ruby cache '1.abs; exec(ENV["RUBY_BIN"], "--disable-gems", "-e", "1.ord")'
	expect '[site("abs", "ord").misses]' '[1,1]'
}

@test "a Perl among the descendants loses nothing" {
	need_perl
	record_ruby cache 'system(ENV["PERL_BIN"], "-e", "open F, q(>ran)")'
	[[ -e ran ]]
	expect_exact
}

@test "--binary starts with exactly three lines" {
	need_ruby && private_copy "$RUBY_BIN"
	# shellcheck disable=SC2016 # Ruby.
	start_target "$COPY" --disable-gems -e 'class A; def m; end; end; class B < A; end
		def run(list, one, two) = ($stdout.syswrite("line\n"); $stdin.sysread(1); i = 0; list[i < one ? 0 : i % 2].m while (i += 1) <= one + two)
		run([A.new, B.new], 990, 10); exit!(0)'
	wait_until target_is_waiting
	start_tracer cache --binary "$COPY" -d 600
	proceed
	wait "$TARGET"
	stop_tracer
	assert_equal "$(head -n 3 report.txt)" 'misses:          12
hits:           989
hit rate:    98.80%'
}

@test "with no lookups there is no rate" {
	need_ruby && private_copy "$RUBY_BIN"
	run -0 --separate-stderr "$PROBESMITH" cache --binary "$COPY" -d 0.1
	assert_equal "$output" 'misses:           0
hits:             0'
}
