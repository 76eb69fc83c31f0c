#!/usr/bin/env bats
# What `calls` and `cache` make of Ruby's odd corners, through the meter and through the probes.
# shellcheck disable=SC2034 # VIA is for the helpers.

load ../tracer/tracer
load support/ruby

setup() {
	need_ruby
	prepare_test
}

# each_way FUNCTION: the meter goes first, since it needs no privilege.
each_way() {
	VIA=meter
	"$1"
	need_bpf_build
	need_tracing
	VIA=probes
	"$1"
}

names() {
	record_ruby calls '
		def hundred(name) Object.define_method(name) {}; 100.times { send name } end
		%w[UTF-16LE UTF-16BE UTF-32LE UTF-32BE].each_with_index do |encoding, i|
		  ["w#{i}a", "w#{i}\u00e9", "\u4142\u{1f600}#{i}"].each { |name| hundred name.encode(encoding).to_sym }
		end
		hundred "\u4142".encode("UTF-16LE").to_sym
		hundred :"nul\0a"
		hundred :"nul\0b"
		hundred "sjis\u3042".encode("Shift_JIS").to_sym
		hundred "bom".encode("UTF-16").to_sym
		Object.const_set("Caf\u00e9".encode("ISO-8859-1"), Class.new { def latin; end }).new.latin
		eval("def placed; end", nil, "caf\u00e9.rb".encode("ISO-8859-1")); placed'
	expect_exact
	expect '[.functions[] | select(.package == "Object" and .calls == 100) | .name] | sort' "$(jq -nc '
		[(range(4) | "w\(.)a", "w\(.)é", "䅂😀\(.)"), "䅂", "nul\\x00a", "nul\\x00b", "sjis\\x82\\xA0",
		 "\\xFE\\xFF\\x00b\\x00o\\x00m"] | sort')"
	expect '[f("latin").package, f("placed").file]' '["Caf\\xE9","caf\\xE9.rb"]'
}

@test "names in other encodings stay apart, and UTF-16 and UTF-32 can be read" {
	each_way names
}

refinements() {
	record_ruby calls '
		module Loud
		  refine(String) { def shout; end }
		  refine(String.singleton_class) { def whisper; end }
		  Named = refine(Comparable) { def mutter; end }
		end
		using Loud
		"a".shout; String.whisper; 1.mutter
		abort Loud::Named.inspect unless Loud::Named.inspect == "#<refinement:Comparable@Loud>"'
	expect '[f("shout", "whisper", "mutter").package]' \
		'["#<refinement:String@Loud>","#<refinement:#<Class:String>@Loud>","#<refinement:Comparable@Loud>"]'
}

@test "a refinement has the name that Ruby gives it" {
	each_way refinements
}

refined_misses() {
	record_ruby cache 'GC.disable; class Base; def own; end; end; class Sub < Base; end
		module R; refine(Base) { def own; end }; end; s = Sub.new; 100.times { s.own }'
	expect_exact
	if "$RUBY_BIN" --disable-gems -e 'exit RUBY_VERSION >= "3.3"'; then
		expect 'site("own") | [.hits, .reasons]' '[0,{"refined":99,"cold":1}]'
	else
		expect 'site("own") | [.hits, .reasons]' '[99,{"cold":1}]'
	fi
}

@test "the misses of a refined method that is inherited blame the refinement" {
	each_way refined_misses
}

invalidations() {
	printf '%s\n' 'module R; refine(String) { def shout; end }; end' 'using R' >app.rb
	echo 'class Early; def f; end; new.f; remove_method :f; end' >early.rb
	record cache -- "$RUBY_BIN" -r./early.rb app.rb
	expect '[.invalidations[].file | select(. != "") | split("/")[-1]] | unique' '["app.rb","early.rb"]'
	expect '[.invalidations[] | select(.line == 2) | .class] | unique' '["global"]'
}

@test "no invalidation of Ruby's own start has a place, and each of the program's has" {
	each_way invalidations
}

abandoned() {
	# shellcheck disable=SC2016 # Ruby.
	record_ruby calls '
		$stderr.reopen(File::NULL)
		def boom(*) raise end
		def last; end
		body = method(:boom).method(:call)
		100.times { ObjectSpace.define_finalizer(Object.new, method(:boom)) }
		GC.start
		Thread.new(&body).join rescue nil
		Thread.new(&method(:sleep)).tap { |thread| Thread.pass until thread.stop? }.kill.join
		Fiber.new(&body).resume rescue nil
		at_exit { last; exit true }
		at_exit(&body)
		trap(:EXIT, method(:boom))'
	expect_exact
	expect '[counts("boom", "call", "sleep"), stacks["last"]]' '[[104,104],[104,104],[1,1],1]'
}

@test "an exception that C code swallows loses no return" {
	each_way abandoned
}

# noted JOB RUBY-ARGUMENTS...: prints whether the meter's recording says that a JIT stood aside.
noted() {
	VIA=meter record "$1" -- "$RUBY_BIN" --disable-gems "${@:2}" -e 'def f; end; f' || fail "$* failed"
	jq '.notes.jit_stood_aside // 0' r.json
}

@test "the meter says when a JIT stood aside, and only then" {
	local job options jits
	jits=$("$RUBY_BIN" --disable-gems "-r$TOP_SRCDIR/tests/ruby/support/jits.rb" -e 'puts Jits.available.values.map(&:first)')
	for job in calls cache; do
		assert_equal "$job: $(noted "$job")" "$job: 0"
		for options in $jits; do
			assert_equal "$job $options: $(noted "$job" "$options")" "$job $options: 1"
		done
	done
}

@test "YJIT stands aside only once the program has turned it on" {
	need_resuming_yjit
	assert_equal "$(noted calls --yjit-disable)" 0
	assert_equal "$(noted calls --yjit-disable -e RubyVM::YJIT.enable)" 1
}

# It prints whether it is running as compiled code, before and after each trace.
# shellcheck disable=SC2016 # Ruby.
LONG_RUNNING='
	require "extension"
	def work; end
	def serve(io)
	  begin
	    work; work
	    compiled = Extension.called_from_jit?
	    io.puts "#{$round += 1} #{compiled}"
	  end while io == $stdout && $stdin.gets
	end
	$stdout.sync = true
	$round = -100
	File.open(File::NULL, "w") { |null| 99.times { serve(null) } }
	serve($stdout)'

# next_round_is ANSWER
next_round_is() {
	proceed
	wait_until target_said "^$((++ROUND)) "
	assert_equal "$(tail -n 1 target.out)" "$ROUND $1"
}

resuming() {
	local job
	for job in calls cache; do
		start_tracer "$job" -p "$TARGET"
		next_round_is false
		stop_tracer
		next_round_is true
		next_round_is true
	done
}

@test "a method that is running goes back to YJIT after each trace" {
	need_resuming_yjit
	private_copy "$RUBY_BIN"
	start_target "$COPY" --disable-gems --yjit --yjit-call-threshold=1 -e "$LONG_RUNNING"
	ROUND=0
	next_round_is true
	each_way resuming
}
