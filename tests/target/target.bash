# What the tests of src/target share. The test's folder is open to every user.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../tracer/tracer

DRIVER=$TOP_BUILDDIR/tests/target/driver
OTHER=(setpriv --reuid=65431 --regid=65431 --clear-groups)

setup() {
	need_root && prepare_test
	umask 022
	chmod o+x "$BATS_RUN_TMPDIR" "${BATS_TEST_TMPDIR%/*}" "$BATS_TEST_TMPDIR"
}

is_asleep() {
	[[ $(<"/proc/$1/comm") == sleep ]] && grep -q '^State:.S' "/proc/$1/status"
}

# sleeper PREFIX...: starts a process under that prefix, and sets SLEEPER to its id.
sleeper() {
	"$@" sleep 600 3>&- &
	SLEEPER=$!
	end_later "$SLEEPER"
	wait_until is_asleep "$SLEEPER"
}

# "${JAILED[@]}" COMMAND...: in a mount namespace, with ./jail as its root and the system's programs.
# shellcheck disable=SC2016 # The inner shell's.
JAILED=(unshare --mount sh -ec 'for d in usr bin sbin lib lib64 proc dev; do
		[ ! -e /$d ] || { mkdir -p jail/$d; mount --rbind /$d jail/$d; }
	done; exec chroot jail "$@"' -)

# put MODE FILE...: each holds its own name.
put() {
	local file
	for file in "${@:2}"; do
		mkdir -p "$(dirname "$file")"
		echo "$file" >"$file"
		chmod "$1" "$file"
	done
}
