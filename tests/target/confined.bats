#!/usr/bin/env bats
# A program from a target is run with less reach than the target has.
# shellcheck disable=SC2016,SC2030,SC2031

load target

# confined PERL: prints the value of that code, as it runs beside SLEEPER. `perl -e` needs /dev/null.
confined() {
	need_bpf_build
	"${AS[@]}" "$DRIVER" run "$SLEEPER" /usr/bin/perl <<<"sub can { \$_[0] ? 'yes' : 'no' } print join ' ', do { $1 }"
}

@test "it has the target's root and ids, and no capabilities" {
	put 644 jail/inside outside
	sleeper "${JAILED[@]}" "${OTHER[@]/--clear-groups/--groups=777}"
	assert_equal "$(confined "\$<, \$>, 0 + \$(, can(-e '/inside'), can(-e '$PWD/outside')")" '65431 65431 65431 yes no'
	sleeper env
	assert_equal "$(confined 'open F, "/proc/self/status"; map { /^(?:Cap(?:Prm|Eff)|NoNewPrivs):\s*0*(\d\w*)/ } <F>')" '0 0 1'
}

@test "it shares no namespace but that of users, and sees no other process" {
	local kind
	sleeper env
	for kind in mnt net pid ipc uts; do
		run -0 confined "readlink '/proc/self/ns/$kind'"
		assert_contains "$output" "$kind:["
		refute_contains "$output" "$(readlink "/proc/self/ns/$kind")"
	done
	assert_equal "$(confined 'opendir D, "/proc"; grep /^\d/, readdir D')" 1
	sleeper unshare --user --map-root-user
	assert_equal "$(confined 'readlink "/proc/self/ns/user"')" "$(readlink "/proc/$SLEEPER/ns/user")"
}

attempts() {
	confined "map can(\$_), open(R, '<', '$PWD/file'), open(W, '>>', '$PWD/file'), open(N, '>', '$PWD/new'),
		unlink('$PWD/file'), chmod(0, '$PWD/file'), socket(S, 1, 1, 0), kill(0, $SLEEPER), open(I, '<&=', 9)"
}

@test "even as root it can read, but not write, open a device, make a socket, or use our descriptors" {
	put 644 file
	sleeper env
	assert_equal "$(attempts 9<file)" 'yes no no no no no no no'
	assert_equal "$(confined 'can(-c "/dev/zero"), can(open Z, "<", "/dev/zero")')" 'yes no'
}

@test "the target's mounts stay as they were" {
	mkdir jail
	sleeper "${JAILED[@]}" sh -c 'mount --make-rshared /usr && mount --make-rshared /proc && exec "$@"' -
	local before
	before=$(cat "/proc/$SLEEPER/mountinfo" /proc/self/mountinfo)
	assert_equal "$(confined 1)" 1
	assert_equal "$(cat "/proc/$SLEEPER/mountinfo" /proc/self/mountinfo)" "$before"
}

@test "an ordinary user can run one beside its own process, and in its own container" {
	put 666 file
	AS=("${AS_USER[@]}")
	sleeper "${AS_USER[@]}" unshare --user --map-root-user --mount
	assert_equal "$(attempts)" 'yes no no no no no no no'
	SLEEPER=0
	assert_equal "$(attempts)" 'yes no no no no no no no'
}

@test "what cannot be confined is refused" {
	sleeper unshare --mount setpriv --bounding-set=-sys_admin
	AS=(setpriv --bounding-set=-sys_admin)
	run -1 confined '"it ran"'
	assert_contains "$output" 'cannot confine' CAP_SYS_ADMIN
	refute_contains "$output" 'it ran'
}

@test "a compiler can work there" {
	need_bpf_build
	sleeper "${OTHER[@]}"
	run -0 "$DRIVER" run "$SLEEPER" /usr/bin/gcc -S -xc -o - - <<<$'#include <stdio.h>\nint size = sizeof(off_t);'
	assert_contains "$output" size:
}
