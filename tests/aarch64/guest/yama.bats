#!/usr/bin/env bats
# What an ordinary user and root may do at each of Yama's scopes. The last holds until the next boot.
# shellcheck disable=SC2034 # The helpers read these variables.

load service

VIA=''

# at_scope SCOPE LANGUAGE: with an ordinary user's service, and that user at the tracer.
at_scope() {
	# Only the guest has this file, and no other machine's setting may change.
	[[ -f /job && $(uname -m) == aarch64 ]] || fail 'this runs only in the guest of make check-aarch64'
	[[ $(</proc/sys/kernel/yama/ptrace_scope) == "$1" ]] || echo "$1" >/proc/sys/kernel/yama/ptrace_scope
	choose_service "$2"
	AS=("${AS_USER[@]}")
	start_service
}

assert_attaches() {
	assert_profiles_target
	assert_reads_target
	assert_counts_target meter
}

# assert_refused TEXT COMMAND...: each of them, with -p.
assert_refused() {
	local command
	for command in "${@:2}"; do
		run -1 record "$command" -p "$TARGET"
		assert_contains "$output" "$1"
	done
}

# assert_cannot_profile_command TEXT: the command itself runs on.
assert_cannot_profile_command() {
	run record profile -- "$PERL_BIN" -e 'sleep 2'
	assert_contains "$output" "$1"
}

scope_0() {
	at_scope 0 "$1"
	assert_attaches
}

scope_1() {
	at_scope 1 "$1"
	assert_refused 'ptrace_scope is 1' profile stack calls
	assert_counts_command meter
	assert_profiles_command
	AS=()
	assert_attaches
}

scope_2() {
	at_scope 2 "$1"
	assert_refused 'ptrace_scope is 2' profile stack calls
	assert_counts_command meter
	assert_cannot_profile_command 'ptrace_scope is 2'
	AS=()
	assert_attaches
	assert_profiles_command
}

scope_3() {
	at_scope 3 "$1"
	assert_refused 'ptrace_scope is 3' profile stack calls
	assert_counts_command meter
	AS=()
	assert_refused 'ptrace_scope is 3' profile stack
	assert_counts_target probes
	assert_cannot_profile_command 'ptrace_scope is 3'
}

@test 'at 0 the user attaches to Perl' { scope_0 perl; }
@test 'and to Ruby' { scope_0 ruby; }
@test 'at 1 the user counts and profiles only a command, and root attaches to Perl' { scope_1 perl; }
@test 'at 1 the same holds for Ruby' { scope_1 ruby; }
@test 'at 2 the user only counts a command, and root attaches to Perl' { scope_2 perl; }
@test 'at 2 the same holds for Ruby' { scope_2 ruby; }
@test 'at 3 nobody samples Perl, and root attaches with probes' { scope_3 perl; }
@test 'at 3 the same holds for Ruby' { scope_3 ruby; }
