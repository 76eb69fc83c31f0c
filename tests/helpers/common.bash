# What every bats file needs: where the kit is, and when a test may be skipped.

bats_require_minimum_version 1.5.0

: "${TOP_SRCDIR:=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)}"
: "${TOP_BUILDDIR:=$TOP_SRCDIR/_build}"
: "${PROBESMITH:=$TOP_BUILDDIR/probesmith}"
export TOP_SRCDIR TOP_BUILDDIR PROBESMITH

# fail MESSAGE...
fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# skip_or_fail REASON: CI has everything, so there a skip would hide a rotten test.
skip_or_fail() {
	[[ ${CI-} != true ]] || fail "cannot be skipped under CI=true: $1" || return
	skip "$1"
}

# need_program NAME...
need_program() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip_or_fail "$program is not installed" || return
	done
}

# Uprobes need CAP_SYS_ADMIN, which is bit 21.
need_tracing() {
	local capabilities
	capabilities=$(awk '$1 == "CapEff:" { print $2 }' /proc/self/status 2>/dev/null)
	((16#${capabilities:-0} >> 21 & 1)) || skip_or_fail 'tracing needs root'
}

# need_perl, need_ruby: set PERL_BIN or RUBY_BIN to the interpreter under test. That is the default
# build, unless PROBESMITH_TEST_PERL or PROBESMITH_TEST_RUBY names another build or an executable.
need_perl() {
	find_interpreter PERL_BIN perl "${PROBESMITH_TEST_PERL:-perl}"
}

need_ruby() {
	find_interpreter RUBY_BIN ruby "${PROBESMITH_TEST_RUBY:-ruby}"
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
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART...
assert_contains() {
	local text=$1 part
	shift
	for part; do
		[[ $text == *"$part"* ]] || fail "expected to find: $part" "in: $text" || return
	done
}

# refute_contains TEXT PART
refute_contains() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# wait_until COMMAND...: poll until it succeeds. The limit only stops a hang.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.05
	done
}
