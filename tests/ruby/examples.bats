#!/usr/bin/env bats
# examples/ruby: the report on a program's call sites.

load ../helpers/common
load support/ruby

setup() {
	need_ruby
	EXAMPLES=$TOP_SRCDIR/examples/ruby
	cd "$BATS_TEST_TMPDIR" || return
	cat >app.rb <<-'END'
		class A; def f; end; end
		class B < BasicObject; def f; end; end
		all = [A.new, B.new].tap { GC.disable }
		i = 0
		while i < 100
		  all[i % 2].f
		  all[i / 50].f
		  i += 1
		end
		puts 'done'
		exit 3
	END
}

# report ARGUMENTS...
report() {
	run --separate-stderr "$RUBY_BIN" --disable-gems "-r$EXAMPLES/cache_report.rb" "$@"
}

@test "the worst sites come first, and the program's output and status are its own" {
	CACHE_REPORT_TOP=2 report app.rb
	assert_equal "$status $output" '3 done'
	# shellcheck disable=SC2154 # run sets it.
	assert_equal "$(tail -n +3 <<<"$stderr")" "  misses     hits  site
     100        0  app.rb:6 f
                   why: class_changed 99, cold 1
                   for: A 50, B 50
       2       98  app.rb:7 f
                   why: class_changed 1, cold 1
                   for: A 1, B 1"
}

# Prism comes with Ruby 3.3; before that the program can only say so.
@test "the guide's fix keeps the result, and halves the misses" {
	local version misses=()
	if ! "$RUBY_BIN" -e 'exit RUBY_VERSION >= "3.3"'; then
		run -1 "$RUBY_BIN" "$EXAMPLES/count_calls.rb" before
		assert_contains "$output" prism
		return
	fi
	for version in before after; do
		run -0 "$RUBY_BIN" -rprism -e 'GC.disable; load ARGV.shift; load ARGV.shift' \
			"$EXAMPLES/cache_report.rb" "$EXAMPLES/count_calls.rb" "$version" 5
		[[ $output =~ ([1-9][0-9]*)\ misses ]] || fail "no misses are reported in: $output"
		misses+=("${BASH_REMATCH[1]}")
		grep -o '^[1-9][0-9]* calls' <<<"$output" >"$version"
	done
	cmp before after
	((misses[1] * 2 < misses[0]))
}

@test "names from the program cannot control the terminal" {
	cp app.rb $'\e[2J\xff é.rb'
	report $'\e[2J\xff é.rb'
	assert_equal "$status" 3
	assert_contains "$stderr" '\e[2J\xFF é.rb:6 f'
}

@test "a bad CACHE_REPORT_TOP is refused before the program runs" {
	CACHE_REPORT_TOP=many report app.rb
	assert_equal "$status $output" '1 '
	assert_contains "$stderr" 'CACHE_REPORT_TOP must be a number of sites, not "many"'
}

@test "a Ruby without the events is refused, with the remedy" {
	echo 'TracePoint.remove_method(:callcache_id)' >stock.rb
	run "$RUBY_BIN" -r./stock.rb "-r$EXAMPLES/cache_report.rb" app.rb
	assert_equal "$status" 1
	assert_contains "$output" 'probesmith build ruby'
}
