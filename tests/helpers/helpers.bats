#!/usr/bin/env bats
# The helpers themselves: a failed assertion cannot be lost, and as_user is an ordinary user.
# shellcheck disable=SC2016

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# verdicts STATUS BODY...: runs a bats file that has one test for each body.
verdicts() {
	local body number=0
	{
		echo "load ${TOP_SRCDIR@Q}/tests/helpers/common"
		echo 'wrong() { assert_equal found wanted; true; }'
		for body in "${@:2}"; do
			printf '@%s "%d" {\n%s\ntrue\n}\n' test $((++number)) "$body"
		done
	} >inner.bats
	run "-$1" "$BATS_ROOT/bin/bats" --tap inner.bats
}

@test "a failed assertion fails its test from any context, and is shown" {
	local bodies=('wrong || true' 'wrong && true' 'if wrong; then :; fi' '! wrong' 'run wrong' ': "$(wrong 2>&1)"'
		'wrong | cat' '(wrong) || true' 'wrong & wait' 'teardown() { wrong; }')
	verdicts 1 "${bodies[@]}"
	[[ $(grep -c '^not ok' <<<"$output") == "${#bodies[@]}" ]]
	[[ $(grep -c '^# expected: wanted' <<<"$output") == "${#bodies[@]}" ]]
}

@test "an assertion that could not fail is refused" {
	verdicts 1 'assert_contains text' 'assert_contains text ""' 'refute_contains text' 'assert_equal ""' 'refute_contains ab c b'
	assert_equal "$(grep -c '^not ok' <<<"$output")" 5
}

@test "what is missing is a skip, but under CI a failure, also before &&" {
	CI=false verdicts 0 'need_program no-such-program && true'
	assert_contains "$output" 'ok 1 1 # skip no-such-program is not installed'
	CI=true verdicts 1 'need_program no-such-program && true'
	assert_contains "$output" 'cannot be skipped'
}

@test "as_user has another id and no capabilities, keeps the process id, and may write here" {
	need_root
	"${AS_USER[@]}" sh -c 'echo $$ $(id -u) $(id -G) $(grep -E "^Cap(Prm|Eff)" /proc/self/status | cut -f2) >said' &
	wait $!
	assert_equal "$(<said)" "$! $ORDINARY_ID $ORDINARY_ID 0000000000000000 0000000000000000"
}

@test "as_user reaches a kit in closed folders, and nothing else in them" {
	need_root
	cd "$BATS_FILE_TMPDIR"
	mkdir -p 'closed é/kit/tests'
	echo kit >'closed é/kit/file' && echo test >'closed é/kit/tests/file' && touch 'closed é/secret'
	chmod -R a+rX 'closed é' && chmod 700 'closed é' 'closed é/kit'
	TOP_SRCDIR="$PWD/closed é/kit" run -0 as_user sh -c 'cd "$TOP_SRCDIR" && cat file tests/file && ls ..'
	assert_equal "$output" $'kit\ntest\nkit'
	assert_equal "$(stat -c %a 'closed é' 'closed é/kit')" $'700\n700'
}

@test "a sanitizer's report fails the run, though the status and standard error are thrown away" {
	local fault flags
	need_root
	read -ra flags < <(xargs <"$BATS_TEST_DIRNAME/sanitizer-flags")
	cc "${flags[@]}" -w -o faulty -x c - <<-'END' || skip_or_fail 'this needs GCC with its sanitizers'
		#define _GNU_SOURCE
		#include <sched.h>
		#include <stdlib.h>
		#include <sys/wait.h>
		static char stack[1 << 18];
		static int leave(void *nothing) { _Exit(0); }
		int main(int argc, char **argv)
		{
			char *volatile bytes = malloc(1);
			waitpid(clone(leave, stack + sizeof(stack), 0, 0), 0, __WALL);
			if (*argv[1] == 'h') bytes[1] = 0;
			if (*argv[1] == 's') argc += 2147483647;
			if (*argv[1] != 'd') free(bytes);
			bytes = 0;
			return !argc;
		}
	END
	run -0 "$BATS_TEST_DIRNAME/watch-sanitizers" ./faulty none
	run -3 "$BATS_TEST_DIRNAME/watch-sanitizers" sh -c 'exit 3'
	for fault in heap-buffer-overflow 'signed integer overflow' 'detected memory leaks'; do
		run -1 "$BATS_TEST_DIRNAME/watch-sanitizers" sh -c '"$@" 2>/dev/null; true' - "${AS_USER[@]}" ./faulty "$fault"
		assert_contains "$output" 'A sanitizer reported' "$fault"
	done
}
