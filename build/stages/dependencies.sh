# shellcheck shell=bash
# Stage: make sure that the tools work, before minutes are spent.

stage_dependencies() {
	remove_tree "$WORK/trial"
	try_dtrace "$WORK/trial"
	describe_dtrace
	remove_tree "$WORK/trial"
}
