#!/usr/bin/env bats
# cache --keep-jit, and cache --app.
# shellcheck disable=SC2016

load churn

# cache_of PROGRAM RUBY_OPTION...
cache_of() {
	record cache --keep-jit -- "$RUBY_BIN" --disable-gems "${@:2}" -e "require '$PROGRAMS/shapes'; $1"
}

@test "the lookups are YJIT's own count of dynamic sends, at the site that it gave up on" {
	need_yjit_from 3.3
	cache_of '200.times { sum_areas(10) }; print RubyVM::YJIT.runtime_stats[:num_send_dynamic]' \
		--yjit-stats=quiet >seen.txt
	expect_metered
	expect '[.notes, .hits + .misses]' "[{\"jit_kept\":1},$(<seen.txt)]"
	expect '.sites | map([.method, .misses > 5000, (.reasons | has("class_changed"))])' '[["area",true,true]]'
	assert_contains "$("$PROBESMITH" report r.json)" 'only the calls that it gave up on are counted'
}

@test "super and a call with a block count too" {
	need_yjit_from 3.3
	cache_of 'class A; def f(*) = 1; end; class B < A; def f(a:) = super(**{a: a}); end
		def run(shape) = shape.itself { 1 } && B.new.f(a: 1)
		2400.times { |i| run(SHAPES[i % 12]) }; print RubyVM::YJIT.runtime_stats[:num_send_dynamic]' \
		--yjit-stats=quiet >seen.txt
	expect '[.sites[] | select(.hits + .misses > 1000).method] | sort' '["f","itself"]'
	expect '.hits + .misses' "$(<seen.txt)"
}

@test "everything is counted until YJIT is enabled, and in a fork only its fallbacks" {
	need_yjit_from 3.3
	cache_of 'sum_areas(1); RubyVM::YJIT.enable; Process.wait(fork { 200.times { sum_areas(10) } })'
	expect '[.notes.jit_stood_aside, .notes.jit_kept > 0]' '[null,true]'
	expect '[(site("steady") | .hits + .misses), (site("area").misses > 5000)]' '[12,true]'
}

@test "without YJIT, every lookup is counted" {
	need_ruby_from 3.1
	cache_of 'sum_areas(10)'
	expect '[.notes, (site("steady") | .hits + .misses), site("area").misses]' '[null,120,120]'
}

@test "--app leaves out the sites of libraries, and says how many lookups went" {
	need_ruby
	record_ruby cache 'require "ostruct"; def own; OpenStruct.new(a: 1); end; 50.times { own }'
	run -0 "$PROBESMITH" report --top 1000 r.json
	assert_contains "$output" ostruct.rb
	run -0 "$PROBESMITH" report --top 1000 --app r.json
	refute_contains "$output" ostruct.rb
	assert_contains "$output" 'own (-e:1)' "libraries_left_out: $(jq '[.sites[] | select(.file != "-e") | .hits + .misses] | add' r.json))"
}
