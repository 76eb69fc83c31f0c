# shellcheck shell=bash
# Stage: our series, just as `probesmith patches` exports it, then the user's patches.

stage_patch() {
	local patch applied=() EXPORT=$WORK/patches
	cd -- "$TREE" || exit
	[[ -n $STOCK ]] || export_series
	for patch in "${SERIES[@]}"; do [[ $patch == "$PROVIDERS_PATCH" ]] || applied+=("$EXPORT/$patch"); done
	for patch in "${USER_PATCHES[@]}"; do apply_user_patch "$patch"; done
	applied+=("${USER_PATCHES[@]}")
	((${#applied[@]} == 0)) || record_patches "${applied[@]}"
	remove_tree "$EXPORT"
}
