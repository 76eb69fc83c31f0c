# shellcheck shell=bash
# Writing a quilt series in EXPORT, while applying it to the source in the current directory.

# file_diff PATH NEW-FILE [CONTEXT-LINES]: ruby-build takes the "diff --git" line as its sign for -p1.
file_diff() {
	local old=("a/$1" "$1") new=("b/$1" "$2")
	! cmp -s -- "$1" "$2" || return 0
	echo "diff --git a/$1 b/$1"
	if [[ ! -e $1 ]]; then
		echo 'new file mode 100644'
		old=(/dev/null /dev/null)
	elif [[ ! -e $2 ]]; then
		echo 'deleted file mode 100644'
		new=(/dev/null /dev/null)
	fi
	# A tab ends a name that has a space in it.
	[[ $1 != *' '* ]] || old[0]+=$'\t' new[0]+=$'\t'
	gnu diff -p "-U${3:-3}" --label "${old[0]}" --label "${new[0]}" -- "${old[1]}" "${new[1]}" || (($? == 1))
}

# plain_patch NAME: one of our patches for this very source, with its own context and line numbers.
plain_patch() {
	local parts context from to count=0 copies=$WORK/copies
	mapfile -t parts < <(patch_parts "$1")
	parts=("${parts[@]/#/"$(patches_dir)/"}")
	sed -e 's/\r$//' -e '/^--- /,$d' -- "${parts[0]}"
	if [[ $1 == "$PROVIDERS_PATCH" ]]; then
		provider_files | while read -r from to; do file_diff "$to" "$KIT/providers/$from"; done
		return
	fi
	mkdir -p -- "$copies"
	COPIES=$copies awk -f "$KIT/build/lib/place-hunks.awk" "${parts[@]}" >"$copies/names" 2>"$copies/errors" ||
		die "the patch '${parts[0]}' does not apply to $INTERPRETER $RELEASE" "$(sed -n 1,20p -- "$copies/errors")" \
			"Use one of these releases, with no other changes to those lines: $(known_releases "$INTERPRETER" | xargs)." \
			${MISFIT_ADVICE:+"$MISFIT_ADVICE"}
	context=$(sed -n 's/^Context-Lines: \([0-9]*\).*/\1/p' -- "${parts[0]}")
	while IFS= read -r to; do file_diff "$to" "$copies/$((++count))" "$context"; done <"$copies/names"
	remove_tree "$copies"
}

# add_to_series FILE NAME
add_to_series() {
	mkdir -p -- "$(dirname -- "$EXPORT/$2")"
	patch_text "$1" >"$EXPORT/$2"
	echo "$2" >>"$EXPORT/series"
}

# export_patch FILE NAME
export_patch() {
	run apply_patch "$1"
	add_to_series "$1" "$2"
}

# export_user_patch FILE NAME: a series has one strip level, so a patch with another is made anew for -p1.
export_user_patch() {
	local file before=$WORK/before
	apply_user_patch "$1" --backup "--prefix=$before/"
	if ((LEVEL == 1)); then
		add_to_series "$1" "$2"
	else
		{
			sed -E '/^(--- |\*\*\* |diff |Index: )/,$d' -- "$1"
			# The backup of a file that the patch added is empty.
			gnu find "$before" -type f -empty -delete -printf '%P\n' -o -type f -printf '%P\n' | sort |
				while IFS= read -r file; do (cd -- "$before" && file_diff "$file" "$OLDPWD/$file"); done
		} >"$WORK/remade.patch"
		add_to_series "$WORK/remade.patch" "$2"
	fi
	remove_tree "$before"
}

# export_series [FOLDER/]: our patches, the provider files among them.
export_series() {
	local name
	[[ -z $SERIES_MINOR ]] || require_series_fits
	series_patches | while IFS= read -r name; do
		plain_patch "$name" >"$WORK/$name"
		# The source may have the provider files already, and patch(1) refuses a header alone.
		if [[ $name != "$PROVIDERS_PATCH" ]] || grep -q '^diff --git ' -- "$WORK/$name"; then
			export_patch "$WORK/$name" "${1-}$name"
		fi
		rm -- "$WORK/$name"
	done
}
