#!/usr/bin/env bats
# The released tracer on this kit's interpreters. It may count with their meter, fall back on probes, or
# say that it cannot count. It may not change what the program does, or give wrong counts as exact.
# shellcheck disable=SC2034,SC2154

load compat

JOBS=('perl calls' 'ruby calls' 'ruby cache')

# right_answer LANGUAGE SUBCOMMAND: in right.json, from the released tracer on the released interpreter.
right_answer() (
	use_released_interpreters
	trace_command ./released "$@"
	mv r.json right.json
)

# With probes, the first calls of a process that was forked under -p are missed, and that is said.
expect_right_or_inexact() {
	if jq -e .exact r.json >/dev/null; then
		expect_own_counts_of right.json
	else
		expect '.lost | length > 0' true
	fi
}

expect_reason() {
	assert_contains "$stderr" 'has no meter' 'as root'
}

expect_refusal() {
	assert_equal "$status" 1
	expect_reason
}

@test "as root it counts a command exactly" {
	local job
	need_perl && need_ruby
	for job in "${JOBS[@]}"; do
		right_answer "${job% *}" "${job#* }"
		trace_command ./released "${job% *}" "${job#* }"
		expect_exact
		expect_own_counts_of right.json
	done
}

@test "as root it counts a running process" {
	local job
	need_perl && need_ruby
	for job in "${JOBS[@]}"; do
		right_answer "${job% *}" "${job#* }"
		trace_process ./released "${job% *}" "${job#* }"
		expect_first_process_counted
		expect_right_or_inexact
	done
}

# Behind a shell, the tracer cannot know the interpreter beforehand, so that meets the released ticket.
@test "for an ordinary user it counts a command, or says why it cannot" {
	local job length shell=(sh -c '"$@"; exit' -)
	need_perl && need_ruby
	for job in "${JOBS[@]}"; do
		right_answer "${job% *}" "${job#* }"
		choose_program "${job% *}"
		for length in 0 4; do
			rm -f r.json
			run --separate-stderr as_user ./released "${job#* }" -o r.json -- \
				"${shell[@]:0:length}" "${PROGRAM[@]}" </dev/null
			echo "$output" >target.out
			if [[ -z $output ]]; then
				expect_refusal
			else
				expect_unharmed "$status"
				if [[ -e r.json ]]; then expect_right_or_inexact; else expect_reason; fi
			fi
		done
	done
}

@test "for an ordinary user it counts a running process, or says why it cannot" {
	local job
	need_perl && need_ruby
	AS=("${AS_USER[@]}")
	for job in "${JOBS[@]}"; do
		right_answer "${job% *}" "${job#* }"
		start_program "${job% *}"
		run --separate-stderr as_user ./released "${job#* }" -d 0.1 -p "$TARGET"
		finish_program
		if ((status == 0)); then
			trace_process ./released "${job% *}" "${job#* }"
			expect_right_or_inexact
		else
			expect_refusal
		fi
	done
}

@test "its ticket, with no tracer watching the interpreter, does no harm" {
	local language
	need_perl && need_ruby
	for language in perl ruby; do
		choose_program "$language"
		# shellcheck disable=SC2016 # The inner shell's.
		run as_user ./released calls --no-ptrace -o r.json -- \
			sh -c '[ -n "$PROBESMITH_METER" ] && "$@" >"$0.out"; echo $? >"$0.status"' "$language" "${PROGRAM[@]}" </dev/null
		mv "$language.out" target.out
		expect_unharmed "$(<"$language.status")"
	done
}

@test "its flow and faults work" {
	local language
	need_perl && need_ruby
	for language in perl ruby; do
		trace_command ./released "$language" flow
		expect '[.events[] | select(.name == "w_leaf" and .event == "entry")] | length' 230
		trace_command ./released "$language" faults
		expect 'counts("w_leaf")' '[230,230]'
	done
}

@test "its stack reads both languages" {
	need_perl && need_ruby
	expect_stack_as_released perl
	expect_stack_as_released ruby
}
