# shellcheck shell=bash
# What we add to one interpreter: its patch series and its provider files.

# The series' patches, in order, one path a line.
series_patches() {
	local name
	data_lines "$(series_file "$INTERPRETER" "$MINOR")" | while read -r name _; do
		[[ -f $KIT/patches/$INTERPRETER/$name ]] ||
			die "series-$MINOR lists '$name', which is not in '$KIT/patches/$INTERPRETER'" \
				'Install probesmith again.'
		printf '%s\n' "$KIT/patches/$INTERPRETER/$name"
	done
}

# Lines of "PATH-UNDER-providers PATH-IN-THE-SOURCE".
provider_files() {
	data_lines "$KIT/providers/$INTERPRETER/files"
}

# patch_subject FILE: the first line of its DEP-3 or mail header, if it has one.
patch_subject() {
	awk '/^(---|diff) / { exit }
		sub(/^(Description|Subject): *(\[PATCH[^]]*\] *)?/, "") { sub(/\r$/, ""); print; exit }' <"$1"
}

# apply_patch FILE: in the current directory, exactly or not at all, and with no question asked.
apply_patch() {
	local output
	[[ -s $1 ]] || die "the patch '$1' is empty"
	if output=$(gnu patch -p1 --fuzz=0 --get=0 --force --no-backup-if-mismatch --reject-file=- \
		--input="$1" 2>&1 </dev/null); then
		printf '%s\n' "$output"
		return
	fi
	die "the patch '$1' does not apply to $INTERPRETER $RELEASE" \
		"$(awk '/^patching file / { file = substr($0, 15) ": "; next }
			/^Hunk .* succeeded/ { next }
			/^Hunk / { print file $0; next }
			{ print }' <<<"$output" | sed -n 1,20p)" \
		'Patches must apply with -p1 and no fuzz: refresh it for this source.'
}

# Copy the provider files into the current directory.
copy_providers() {
	local from to
	provider_files | while read -r from to; do
		mkdir -p -- "$(dirname -- "$to")"
		rm -f -- "$to"
		cat -- "$KIT/providers/$from" >"$to"
	done
}
