# shellcheck shell=bash
# Stage: our series, our provider files, then the user's patches.

stage_patch() {
	local patch
	cd -- "$TREE" || exit
	for patch in "${SERIES[@]}"; do run apply_patch "$patch"; done
	[[ -n $STOCK ]] || run copy_providers
	for patch in "${USER_PATCHES[@]}"; do run apply_patch "$patch"; done
	((${#SERIES[@]} + ${#USER_PATCHES[@]} == 0)) || record_patches "${SERIES[@]}" "${USER_PATCHES[@]}"
}
