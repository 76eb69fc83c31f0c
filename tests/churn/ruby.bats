#!/usr/bin/env bats
# What churn counts in Ruby, and at which line.
# shellcheck disable=SC2016

load churn

@test "each kind is counted exactly, at its line and with its subject" {
	record_kinds_in_ruby
	expect_metered
	expect_at kinds.rb method method '{"Shape#area":100}'
	expect_at kinds.rb regex regex '{"/item0/":50,"/item1/":50}'
	expect_at kinds.rb recoded regex '{"again: /either/":100}'
	expect_at kinds.rb eval eval '{"/inside/.source":100}'
	expect_at kinds.rb misparsed eval '{"1 +* 2":100}'
	expect_at kinds.rb exception exception '{"Refused":100}'
	expect 'total("constant"; .count)' 100
	expect '[.sites[] | select(.total_ns == 0 and .count >= 50 and .subject != "1 +* 2")]' '[]'

	# A literal is compiled with its file or its eval.
	expect_at kinds.rb literal regex '{}'
	expect_at kinds.rb eval regex '{}'

	# TracePoint saw the same.
	expect 'total("exception"; .count)' "$(jq '[to_entries[] | select(.key | startswith("raise")).value] | add' seen.json)"
	expect '."script_compiled '"$(line_of kinds.rb eval)"'"' 100 seen.json
}

@test "OpenStruct is blamed on the line that uses it, with its own line beneath" {
	record_kinds_in_ruby
	expect_at kinds.rb library method '{"OpenStruct.colour":100,"OpenStruct.colour=":100}'
	expect '[.sites[] | select(.subject == "OpenStruct.colour").library.file | endswith("/ostruct.rb")]' '[true]'
}

@test "a constant's invalidations have its name, and are those that Ruby counts" {
	need_ruby_from 3.3
	churn_ruby 'LIMIT = 0; def read = LIMIT
		def change(value) = (Object.send(:remove_const, :LIMIT); Object.const_set(:LIMIT, value))
		read; before = RubyVM.stat(:constant_cache_invalidations)
		50.times { |i| change(i); read }
		puts RubyVM.stat(:constant_cache_invalidations) - before' >seen.txt
	expect 'of("constant") | map([.line, .subject, .count])' "[[2,\"LIMIT\",$(<seen.txt)]]"
	assert_equal "$(<seen.txt)" 100
}

@test "YJIT's lost blocks are those of its own statistics, by reason" {
	need_yjit_from 3.3
	record churn --startup -- "$RUBY_BIN" --disable-gems --yjit-stats=quiet --yjit-call-threshold=1 \
		"$PROGRAMS/invalidate.rb" >seen.json
	expect 'of("jit") | map(select(.subject != "tracing")) | group_by(.subject | sub(":.*"; ""))
		| map({key: (.[0].subject | sub(":.*"; "")), value: (map(.blocks) | add)}) | from_entries' "$(<seen.json)"
	expect 'keys | contains(["bop_redefined", "constant_state_bump", "method_lookup"])' true seen.json
	expect 'of("jit") | map(select(.subject == "method_lookup: area") | [.line, .count])' "[[$(line_of invalidate.rb method),10]]"
	expect 'of("jit") | map(select(.subject == "tracing") | [.count, .blocks > 0])' '[[1,true]]'
}

@test "an event's time leaves out the events inside it, and one that raises still counts" {
	churn_ruby 'slow = Class.new(StandardError) { def backtrace = (sleep 0.2; nil) }
		begin; eval("break"); rescue SyntaxError; end
		TracePoint.new(:script_compiled) { (raise slow rescue nil) }.enable { eval("42") }'
	expect '[of("exception")[] | select(.line == 3) | .total_ns] | add >= 200000000' true
	expect '[of("eval")[] | .count]' '[1,1]'
	expect '([.tree.cost_ns[]] | add) <= .duration_ns and total("eval"; .total_ns) < total("exception"; .total_ns)' true
}

@test "start-up is left out, but not a loop at the top level, nor a program that is loaded" {
	need_ruby_from 3.1
	echo 'def helper = Regexp.new("a"); 9.times { helper }' >library.rb
	echo 'def work = Regexp.new("b"); 9.times { work }' >program
	churn_ruby 'require "./library"; load "./program"
		class Point; attr_accessor :x; ORIGIN = 0; end
		i = 0; while (i += 1) <= 9 do def again; end end'
	expect '.sites | map([.kind, .subject, .count]) | sort' '[["method","Object#again",9],["regex","/b/",9]]'
	"$PROBESMITH" report --startup -o all.json r.json
	expect '[.sites[].subject] | contains(["/a/", "Point#x=", "ORIGIN", "Object#helper"])' true all.json
}

@test "endless subjects and a large start-up leave room for a line that comes late" {
	need_ruby_from 3.1
	seq 3000 | sed 's/.*/def method&; end/' >large.rb
	churn_ruby 'require "./large"
		5000.times { |i| Regexp.new("x#{i}") }
		def late = Regexp.new("late"); 9.times { late }' --table-size 4000
	expect_metered
	expect 'of("regex") | group_by(.line) | map([.[0].line, (map(.count) | add)])' '[[2,5000],[3,9]]'
	expect 'of("regex") | map(.subject) | contains(["(other)", "/late/"])' true
}

@test "a subject is one line of valid text, however long or odd its source" {
	churn_ruby 'def run(text) = eval(text)
		run("\n  1 +\n  2"); run("# x" + "é" * 900); run("# \xff\0".b)'
	expect 'of("eval") | map(.subject) | sort | [.[0][0:3], .[1] == "# x" + "é" * 58 + "...", .[2]]' '["# \\",true,"1 + 2"]'
}

@test "code that takes the address of freed code has its own line" {
	churn_ruby '(1..50).each { |line| eval("raise rescue nil", nil, "evaluated", line); GC.start }'
	expect 'of("exception") | map(.line) | sort == [range(1; 51)]' true
}

@test "threads, Ractors and forks all count" {
	churn_ruby 'Warning[:experimental] = false
		def work = 500.times { Regexp.new("a") }
		Process.wait(fork { work })
		[Thread.new { work }, Thread.new { work }].each(&:join)
		Array.new(2) { Ractor.new { work } }.each(&:take)'
	expect_metered
	expect 'total("regex"; .count)' 2500
}
