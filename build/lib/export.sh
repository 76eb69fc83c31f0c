# shellcheck shell=bash
# Writing a quilt series in EXPORT, while applying it to the source in the current directory.

# provider_diff FROM TO: ruby-build takes the "diff --git" line as its sign for -p1.
provider_diff() {
	local old=("a/$2" "$2")
	! cmp -s -- "$2" "$KIT/providers/$1" || return 0
	echo "diff --git a/$2 b/$2"
	if [[ ! -e $2 ]]; then
		echo 'new file mode 100644'
		old=(/dev/null /dev/null)
	fi
	gnu diff -u --label "${old[0]}" --label "b/$2" -- "${old[1]}" "$KIT/providers/$1" || (($? == 1))
}

providers_patch() {
	local from to
	cat <<-END
		Description: Add the provider files that the probe hooks call
		 The patches before this one only add hooks. These files define the probes,
		 and hold the code behind the hooks.
		Origin: vendor, probesmith
		Forwarded: no

	END
	provider_files | while read -r from to; do provider_diff "$from" "$to"; done
}

# export_patch FILE NAME
export_patch() {
	run apply_patch "$1"
	mkdir -p -- "$(dirname -- "$EXPORT/$2")"
	cat -- "$1" >"$EXPORT/$2"
	echo "$2" >>"$EXPORT/series"
}

# export_series [FOLDER/]: our patches, and the provider files as a last one.
export_series() {
	local patch
	series_patches | while IFS= read -r patch; do export_patch "$patch" "${1-}${patch##*/}"; done
	providers_patch >"$WORK/providers.patch"
	export_patch "$WORK/providers.patch" "${1-}providers.patch"
}
