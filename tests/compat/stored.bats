#!/usr/bin/env bats
# What one kit has stored, in the hands of the other: recordings and installed interpreters.

load compat

JOBS=('perl calls' 'ruby calls' 'ruby cache' 'perl faults' 'ruby faults')

# expect_same_report ARGUMENT...
expect_same_report() {
	./released report "$@" >released.txt
	"$PROBESMITH" report "$@" >new.txt
	[[ -s released.txt ]]
	diff released.txt new.txt
}

@test "report says of a released recording what the released report says" {
	local job
	use_released_interpreters
	for job in "${JOBS[@]}"; do
		echo "$job"
		trace_command ./released "${job% *}" "${job#* }"
		mv r.json base.json
		trace_process ./released "${job% *}" "${job#* }"
		expect_same_report r.json
		expect_same_report r.json --sort name --top 3 --filter W_
		expect_same_report r.json --format folded
		expect_same_report r.json --base base.json
		"$PROBESMITH" report r.json -o again.json -o r.html
		expect_all_of r.json again.json
		grep -q w_leaf r.html
	done
}

@test "pprof reads the same from both reports of a released recording" {
	local job
	need_program go
	use_released_interpreters
	for job in "${JOBS[@]}"; do
		trace_command ./released "${job% *}" "${job#* }"
		./released report r.json -o released.pprof
		"$PROBESMITH" report r.json -o new.pprof
		HOME=$PWD go tool pprof -top -nodefraction 0 -output released.txt released.pprof
		HOME=$PWD go tool pprof -top -nodefraction 0 -output new.txt new.pprof
		grep -q w_leaf released.txt || [[ $job == *faults ]]
		diff released.txt new.txt
	done
}

@test "the released report reads this tracer's recordings, and finds the same counts" {
	local job
	need_perl && need_ruby
	for job in "${JOBS[@]}"; do
		echo "$job"
		trace_command "$PROBESMITH" "${job% *}" "${job#* }"
		./released report r.json --top 1000 -o r.txt -o r.folded -o r.html -o again.json
		[[ $job == *faults ]] || assert_contains "$(<r.txt)" w_leaf
		expect_own_counts_of again.json
	done
}

@test "this kit lists, finds, runs and verifies the released kit's builds" {
	local language
	use_released_interpreters
	run -0 "$RELEASED_PROBESMITH" list
	assert_contains "$output" perl@ ruby@
	assert_equal "$("$PROBESMITH" list)" "$output"
	assert_equal "$("$PROBESMITH" prefix perl)/bin/perl $("$PROBESMITH" prefix ruby)/bin/ruby" "$PERL_BIN $RUBY_BIN"
	for language in perl ruby; do
		run -7 "$PROBESMITH" exec "$language" -e 'print 6 * 7; exit 7'
		assert_equal "$output" 42
		run -0 "$RELEASED_PROBESMITH" probes "$language"
		assert_equal "$("$PROBESMITH" probes "$language")" "$output"
		run -0 "$PROBESMITH" verify "$language"
		assert_contains "$output" 'fire when enabled alone'
	done
}
