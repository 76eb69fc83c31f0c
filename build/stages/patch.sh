# shellcheck shell=bash
# Stage: Debian's fixes, our series just as `probesmith patches` exports it, and then the user's patches.

stage_patch() {
	local patch applied=() EXPORT=$WORK/patches
	cd -- "$TREE" || exit
	export_fixes
	[[ -n $STOCK ]] || export_series
	[[ ! -f $EXPORT/series ]] || while read -r patch; do
		[[ $patch == "$PROVIDERS_PATCH" ]] || applied+=("$EXPORT/$patch")
	done <"$EXPORT/series"
	for patch in "${USER_PATCHES[@]}"; do apply_user_patch "$patch"; done
	applied+=("${USER_PATCHES[@]}")
	((${#applied[@]} == 0)) || record_patches "${applied[@]}"
	remove_tree "$EXPORT" "$WORK/debian"
}
