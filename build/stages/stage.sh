# shellcheck shell=bash
# Stages: install into STAGED, away from the prefix, and prove that its probes fire.

stage_stage() {
	remove_tree "$WORK/stage"
	in_tree install_interpreter "$WORK/stage"
	[[ -x $STAGED/bin/$INTERPRETER ]] ||
		die "the build installed no bin/$INTERPRETER under its prefix" \
			'Leave out the configure arguments that move or rename it.'
	[[ -z $(gnu find "$WORK/stage" -samefile "$STAGED" -prune -o ! -type d -print -quit) ]] ||
		die "the build installs files outside its prefix, which no manifest could own" \
			"Keep every directory that you pass to $CONFIGURE_SCRIPT under '$INSTALL_PREFIX'."
	install_tapset
}

stage_verify() {
	local file arguments=() output
	file=$(probed_file)
	# Left alone, the staged executable would load the library of an earlier install.
	[[ $file == "bin/$INTERPRETER" ]] || arguments=(--library "$STAGED/$file")
	if ! output=$("$PROBESMITH_BIN" verify "$STAGED/bin/$INTERPRETER" "${arguments[@]}" 2>&1); then
		printf '%s\n' "${output//probesmith: /}"
		die "the new $INTERPRETER failed 'probesmith verify', and was not installed" \
			"$(tail -n 25 <<<"$output")"
	fi
	printf '%s\n' "$output"
	note "$(sed -n '/^All /,$p' <<<"$output")"
}
