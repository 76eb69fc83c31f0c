# What the tests of the command share.

load ../helpers/common

# unprivileged COMMAND...: without capabilities, but as the same user, who can still read the tree.
unprivileged() {
	if ((EUID == 0)); then
		setpriv --bounding-set=-all --inh-caps=-all "$@"
	else
		"$@"
	fi
}

need_bpf_build() {
	grep -q '^#define HAVE_BPF' "$TOP_BUILDDIR/config.h" || skip_or_fail 'built without BPF'
}

# build_fixture OUTPUT [FLAGS...]
build_fixture() {
	"${CC:-cc}" -O1 -o "$1" "${@:2}" "$TOP_SRCDIR/tests/cli/fixture.c"
}

# refuses STATUS 'PART|PART...' ARGUMENTS...: probesmith fails, and says each part on standard error.
refuses() {
	local parts
	IFS='|' read -ra parts <<<"$2"
	run "-$1" --separate-stderr "$PROBESMITH" "${@:3}"
	# shellcheck disable=SC2154 # Set by run.
	assert_contains "$stderr" "${parts[@]}"
}
