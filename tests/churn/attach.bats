#!/usr/bin/env bats
# Churn and --keep-jit in a process that is already running.
# shellcheck disable=SC2016

load churn

round() {
	proceed
	wait_until target_said "^done $1 "
	wait_until target_is_waiting
}

@test "attaching and leaving throw away no compiled code, and each trace has its own events" {
	need_yjit_from 3.3
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$RUBY_BIN" --disable-gems --yjit-stats=quiet "$PROGRAMS/rounds.rb"
	round 1
	local number=1 job
	for job in churn 'cache --keep-jit' churn; do
		# shellcheck disable=SC2086 # It has an option.
		start_tracer $job -p "$TARGET" -o r.json
		round $((++number))
		stop_tracer
		expect_metered
		expect .notes.jit_stood_aside null
		if [[ $job == churn ]]; then
			expect_at rounds.rb regex regex '{"/a/":100}'
		else
			expect '[.notes.jit_kept, (site("area") | .misses > 0), [site("steady")]]' '[1,true,[]]'
		fi
		round $((++number))
		is_unmetered "$TARGET" || fail "the meter stayed after $job"
	done
	assert_equal "$(awk '/^done/ { print $3 }' target.out | uniq | wc -l)" 1
}

@test "Perl joins at its next event, though it makes no call" {
	need_recent_perl
	AS=("${NO_PRIVILEGE[@]}")
	start_target "${AS[@]}" "$PERL_BIN" -e '$| = 1; print "ready\n";
		while (<STDIN>) { eval "1" for 1 .. 100; print "done $. \n" }'
	start_tracer churn -p "$TARGET" -o r.json
	round 1
	stop_tracer
	expect_metered
	expect '.sites | map([.kind, .line, .count])' '[["eval",2,100]]'
	round 2
	is_unmetered "$TARGET" || fail 'the meter stayed'
}
