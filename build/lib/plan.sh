# shellcheck shell=bash disable=SC2034,SC2153
# What a build is made from, and how much of it an earlier run has done already.

# What goes into the tree besides the source, as manifest lines.
build_inputs() {
	local name file variable
	[[ -z $SERIES_MINOR ]] || echo "series $SERIES_MINOR"
	for name in "${SERIES[@]}"; do
		[[ $name == "$PROVIDERS_PATCH" ]] || patch_parts "$name" | while IFS= read -r file; do
			echo "patch $(sha256 <"$(patches_dir)/$file") $file"
		done
	done
	for file in "${USER_PATCHES[@]}"; do echo "patch $(sha256 <"$file") ${file##*/}"; done
	[[ -n $STOCK ]] || provider_files | while read -r file _; do
		echo "provider $(sha256 <"$KIT/providers/$file") $file"
	done
	for variable in CC CFLAGS CPPFLAGS LDFLAGS; do
		[[ -z ${!variable-} ]] || echo "environment $variable=${!variable//$'\n'/ }"
	done
}

# INPUTS is all that decides what is compiled, but for Debian's fixes.
gather_inputs() {
	local series=''
	[[ -n $STOCK ]] || series=$(series_patches)
	mapfile -t SERIES < <(printf '%s' "$series")
	TAPSET=''
	[[ -n $STOCK ]] || TAPSET=$KIT/providers/$INTERPRETER/$INTERPRETER.stp.in
	set_configure_command
	INPUTS=$(
		printf '%s\n' "$INTERPRETER $RELEASE $SOURCE_SHA256" "${CONFIGURE[@]}"
		build_inputs
	)
}

# compute_keys [FIXES-ID]: TREE_KEY stands for what is compiled, INSTALL_KEY for what is installed.
compute_keys() {
	FIXES_ID=${1-}
	[[ -z $FIXES ]] || FIXES_ID="$(sha256 <"$FIXES") ${FIXES##*/}"
	TREE_KEY=$(printf '%s\n' "$INPUTS" ${FIXES_ID:+"$FIXES_ID" "$(fixes_rules)"} | sha256)
	INSTALL_KEY=$({ echo "$TREE_KEY" && { [[ ! -f $TAPSET ]] || cat -- "$TAPSET"; }; } | sha256)
}

# is_done STAGE
is_done() {
	[[ -f $WORK/done.$1 && $(<"$WORK/done.$1") == "$TREE_KEY" && -d $TREE && ! -e $WORK/untrusted ]]
}

mark_done() {
	echo "$TREE_KEY" >"$WORK/done.$1"
}

# resumable STAGE: run it unless an earlier run finished it.
resumable() {
	is_done "$1" || stage "$1" mark_done "$1"
}

# An install keeps its fixes although the cache has lost them.
has_same_inputs() {
	is_installed "$TARGET" || return
	if [[ $UNFIXED == unavailable ]]; then compute_keys "$(manifest_values "$TARGET" fixes)"; else compute_keys; fi
	[[ $(manifest_values "$TARGET" key) == "$INSTALL_KEY" ]]
}

is_up_to_date() {
	local stale
	has_same_inputs && [[ -z $TEST || $(manifest_values "$TARGET" tested) == yes ]] &&
		{ [[ -z $KEEP ]] || is_done compile; } && is_complete "$TARGET" || return
	stale=$(staleness)
	[[ -n $stale ]] || return 0
	say "$NAME is built again, since $stale"
	rm -f -- "$WORK/done.configure"
	return 1
}

# Ask Debian's archive for the fixes, which are part of the keys.
fetch_fixes() {
	start_log
	make_trees_dir
	mkdir -p -- "$WORK"
	stage fixes
	rmdir -- "$WORK" 2>/dev/null || true
	choose_fixes
}

# Set UP_TO_DATE if the install can stay. The archive is asked only if its answer could matter.
choose_work() {
	local checked=''
	UP_TO_DATE=''
	choose_fixes
	if [[ $UNFIXED == unavailable && -z $REFRESH ]] && has_same_inputs && [[ -n $FIXES_ID ]]; then
		checked=yes
		! is_up_to_date || { UP_TO_DATE=yes && return; }
	fi
	! should_fetch_fixes || fetch_fixes
	[[ -n $checked ]] || ! is_up_to_date || UP_TO_DATE=yes
}

# Of an install that stays, repeat only what the user did not choose.
report_up_to_date() {
	if [[ -n $FIXES || (-z $FIXES_ID && ($UNFIXED == unavailable || -n $REQUIRE_FIXES)) ]]; then report_fixes; fi
	report_age
	say "$NAME is up to date in $TARGET"
}
