# shellcheck shell=bash
# Stages: upstream's own configure, make and test suite.

stage_configure() {
	cd -- "$TREE" || exit
	LC_ALL=$BUILD_LOCALE configure_interpreter
	[[ -n $NO_PROBES ]] || configured_with_probes ||
		die "$CONFIGURE_SCRIPT turned the probes off" "The log shows what it made of $DTRACE."
}

# make deletes a half-written target when it is interrupted, but cannot after SIGKILL, and a full disk
# cuts files in silence. WORK/untrusted outlives those two, and makes the next run start afresh.
# shellcheck disable=SC2317 # The trap calls it.
trust_tree() {
	out_of_space || rm -f -- "$WORK/untrusted"
}

# in_tree COMMAND...: run something that writes in the tree.
in_tree() {
	cd -- "$TREE" || exit
	: >"$WORK/untrusted"
	trap trust_tree EXIT
	LC_ALL=$BUILD_LOCALE "$@"
}

stage_compile() {
	in_tree run gnu make "-j$JOBS"
	[[ -n $NO_PROBES ]] || grep -qs '_ENABLED' "$PROBE_HEADER" ||
		die "$DTRACE made an empty $PROBE_HEADER, so the build has no probes" \
			'Mend it, or name another with --dtrace.'
}

stage_test() {
	in_tree test_interpreter
}
