# What every bats file needs: where the kit is, assertions, and when a test may be skipped.

bats_require_minimum_version 1.5.0

: "${TOP_SRCDIR:=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)}"
: "${TOP_BUILDDIR:=$TOP_SRCDIR/_build}"
: "${PROBESMITH:=$TOP_BUILDDIR/probesmith}"
# The build without sanitizers, for a test in which they cannot run: ASan needs terabytes of address space,
# and its leak check needs /proc and ptrace on its own process.
: "${PLAIN_PROBESMITH:=$PROBESMITH}"
export TOP_SRCDIR TOP_BUILDDIR PROBESMITH PLAIN_PROBESMITH

# Under watch-sanitizers, a report is named after the test's folder, file and number.
if [[ -n ${SANITIZER_REPORTS-} ]]; then
	report_name=${BATS_TEST_FILENAME##*/tests/}-${BATS_TEST_NUMBER-0}
	ASAN_OPTIONS+=":log_path='$SANITIZER_REPORTS/${report_name//\//-}'"
	UBSAN_OPTIONS+=":$ASAN_OPTIONS"
fi

# "${AS_USER[@]}" COMMAND... becomes COMMAND as an ordinary user, who may write in the test's folder.
# Under root that user's uid and gid are ORDINARY_ID, which Debian reserves and gives to no account.
AS_USER=("$TOP_SRCDIR/tests/helpers/as-user")
export ORDINARY_ID=65432

as_user() {
	"${AS_USER[@]}" "$@"
}

# fail MESSAGE...: ends the test. A status would not do, since bash ignores errexit throughout a function
# that is called under `if`, `||`, `&&` or `run`, and drops the status of most subshells. So no assertion
# can serve as a condition: give wait_until a plain command.
fail() {
	if ((BASHPID == $$)); then
		printf '%s\n' "$@" >&2
	else
		printf '%s\n' "$@" >>"$BATS_RUN_TMPDIR/failure.$$"
		kill -VTALRM $$
	fi
	exit 1
}

# The signal is one that no test has another use for.
trap 'cat "$BATS_RUN_TMPDIR/failure.$$" >&2; exit 1' VTALRM

# skip_or_fail REASON: CI has everything, so there a skip would hide a rotten test.
skip_or_fail() {
	[[ ${CI-} != true ]] || fail "cannot be skipped under CI=true: $1"
	skip "$1"
}

# need_program NAME...
need_program() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip_or_fail "$program is not installed"
	done
}

# For a test that needs root by its nature. Uprobes and namespaces need CAP_SYS_ADMIN, which is bit 21.
need_root() {
	local capabilities
	[[ -z ${RERUN_AS_USER-} ]] || skip 'only for root'
	capabilities=$(awk '$1 == "CapEff:" { print $2 }' /proc/self/status 2>/dev/null) || true
	((16#${capabilities:-0} >> 21 & 1)) || skip_or_fail 'this test needs root'
}

need_tracing() {
	need_root
}

# need_perl, need_ruby: set PERL_BIN or RUBY_BIN to the interpreter under test. That is the default
# build, unless PROBESMITH_TEST_PERL or PROBESMITH_TEST_RUBY names another build or an executable.
need_perl() {
	find_interpreter PERL_BIN perl "${PROBESMITH_TEST_PERL:-perl}"
}

need_ruby() {
	find_interpreter RUBY_BIN ruby "${PROBESMITH_TEST_RUBY:-ruby}"
}

# For a test that traces the system's own Ruby. Debian 12's has upstream's probes, and exports a function
# of its method cache. Debian 13's has neither, so there this is a skip that CI=true allows.
need_traceable_system_ruby() {
	local reason="this system's Ruby has no probes"
	need_program /usr/bin/ruby
	! grep -qa stapsdt "$(ldd /usr/bin/ruby | awk '/libruby/ { print $3 }')" || return 0
	! grep -qsx VERSION_CODENAME=bookworm /etc/os-release || skip_or_fail "$reason"
	skip "$reason"
}

find_interpreter() {
	local variable=$1 language=$2 name=$3 prefix
	if [[ $name == */* ]]; then
		export "$variable=$name"
	elif prefix=$("$PROBESMITH" prefix "$name" 2>/dev/null); then
		export "$variable=$prefix/bin/$language"
	else
		skip_or_fail "no such build yet; run: probesmith build $name"
	fi
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	(($# == 2)) || fail "assert_equal takes two arguments, not $#: $*"
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART...
assert_contains() {
	local text=$1 part
	shift
	(($#)) || fail 'assert_contains was given nothing to look for'
	for part; do
		[[ -n $part ]] || fail 'assert_contains was given an empty part, which any text contains'
		[[ $text == *"$part"* ]] || fail "expected to find: $part" "in: $text"
	done
}

# refute_contains TEXT PART...
refute_contains() {
	local part
	(($# > 1)) || fail 'refute_contains was given nothing to look for'
	for part in "${@:2}"; do
		[[ $1 != *"$part"* ]] || fail "expected not to find: $part" "in: $1"
	done
}

# wait_until COMMAND...: poll until it succeeds. The limit only stops a hang.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.05
	done
}
