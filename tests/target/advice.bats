#!/usr/bin/env bats
# A refusal names its real cause, and a remedy that would work.
# shellcheck disable=SC2016,SC2030,SC2031

load target

CONTAINED=(setpriv '--bounding-set=-sys_ptrace,-sys_admin')

# refused PART...: `probes -p` fails on SLEEPER, and says each part.
refused() {
	run -1 "${AS[@]}" "$PROBESMITH" probes -p "$SLEEPER"
	assert_contains "$output" 'may not be read' "$@"
}

@test "another user's process" {
	sleeper setpriv --reuid=1 --regid=1 --clear-groups
	AS=("${AS_USER[@]}")
	refused "belongs to the user $(id -un 1)" 'run this command as root'
}

@test "a process of ours with another group, or with capabilities" {
	AS=("${AS_USER[@]}")
	sleeper setpriv --reuid="$ORDINARY_ID" --regid=777 --clear-groups
	refused 'group id 777'
	sleeper setpriv --reuid="$ORDINARY_ID" --regid="$ORDINARY_ID" --clear-groups --inh-caps=+kill --ambient-caps=+kill
	refused 'has capabilities'
}

@test "a worker that gave up root's privileges is not said to need the user that it has" {
	start_target perl -MPOSIX -e '$) = "$ARGV[0] $ARGV[0]"; setgid($ARGV[0]); setuid($ARGV[0]); syswrite STDOUT, "\n"; <STDIN>' "$ORDINARY_ID"
	SLEEPER=$TARGET AS=("${AS_USER[@]}")
	refused 'not dumpable' 'run this command as root'
	refute_contains "$output" 'that user'
}

@test "root in a container is told which capability it lacks" {
	sleeper "${OTHER[@]}"
	AS=("${CONTAINED[@]}")
	refused '--cap-add SYS_PTRACE'
	refute_contains "$output" 'run this command as root'
	need_bpf_build
	run -1 "${CONTAINED[@]}" "$PROBESMITH" flow -p "$SLEEPER"
	assert_contains "$output" '--cap-add SYS_ADMIN'
	run -1 as_user "$PROBESMITH" flow -p "$SLEEPER"
	assert_contains "$output" 'CAP_SYS_ADMIN: run this command as root'
}

@test "root of a user namespace is told that the process is outside it" {
	sleeper env
	AS=(unshare --user --map-root-user)
	refused 'outside this user namespace'
}

# under_yama SCOPE PREFIX...: the advice, where /proc says that Yama has that scope.
under_yama() {
	unshare --mount sh -ec 'mount -t tmpfs none /proc/sys/kernel; mkdir /proc/sys/kernel/yama
		echo "$0" >/proc/sys/kernel/yama/ptrace_scope; exec "$@"' "$@" "$DRIVER" advise "$SLEEPER"
}

@test "each of Yama's scopes" {
	sleeper "${AS_USER[@]}"
	assert_contains "$(under_yama 1 "${AS_USER[@]}")" 'ptrace_scope is 1' 'as root' '-- COMMAND'
	assert_contains "$(under_yama 2 "${AS_USER[@]}")" 'ptrace_scope is 2' 'as root'
	assert_contains "$(under_yama 3 env)" 'ptrace_scope is 3' 'even to root'
	sleeper "${OTHER[@]}"
	assert_contains "$(under_yama 0 "${AS_USER[@]}")" 'or as that user'
	refute_contains "$(under_yama 1 "${AS_USER[@]}")" 'as that user'
}

# stock LANGUAGE-SYMBOLS [FLAGS...]: what `probes` says of a file that defines those.
stock() {
	"${CC:-cc}" -shared -fPIC -o stock.so "${@:2}" -xc - <<<"$1"
	run -1 "$PROBESMITH" probes ./stock.so
}

@test "the build that is suggested can load the interpreter's modules" {
	stock 'int perl_construct, PL_thr_key; const char PL_version = 36;'
	assert_contains "$output" '`probesmith build perl@5.36`' PERL5LIB
	stock 'int perl_construct; const char PL_version = 32;'
	assert_contains "$output" '`probesmith build perl@5.32 -- -Uusethreads`'
	stock 'int perl_construct; const char PL_version = 14;'
	assert_contains "$output" '`probesmith build perl`' 'modules again' 'no patches for Perl 5.14'
	stock 'int ruby_init; const int ruby_api_version[] = {3, 1, 0};' -Wl,-soname,libruby-3.1.so.3.1
	assert_contains "$output" '`probesmith build ruby@3.1`' GEM_PATH 'named libruby-3.1.so.3.1'
}
