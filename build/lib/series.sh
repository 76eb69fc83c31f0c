# shellcheck shell=bash disable=SC2034
# What we add to one interpreter: its patch series and its provider files.

# This member of the series is only a header. Its diff is made from the provider files.
PROVIDERS_PATCH=providers.patch

# A further remedy for a patch that does not apply.
MISFIT_ADVICE=''

patches_dir() {
	printf '%s\n' "$KIT/patches/$INTERPRETER"
}

# The minor version whose series is used, and the newer ones, newest first.
minors_down_to_ours() {
	known_minors "$INTERPRETER" | awk -v minor="${SERIES_MINOR:-$MINOR}" '!past { print } $0 "" == minor "" { past = 1 }'
}

# patch_parts NAME: the files under patches_dir that make up a patch for this version. Each version's
# folder holds its differences from the next newer version, so they add up from the newest down.
patch_parts() {
	local folder part
	folder=$(patches_dir)
	for part in "$1" $(minors_down_to_ours); do
		[[ $part == "$1" ]] || part+=/$1
		[[ ! -f $folder/$part ]] || printf '%s\n' "$part"
	done
}

# The names of the patches that this version has, in order.
series_patches() {
	local name last folder anywhere
	folder=$(patches_dir)
	data_lines "$(series_file "$INTERPRETER")" | while read -r name _; do
		anywhere=("$folder"/*/"$name")
		[[ -f $folder/$name || -f ${anywhere[0]} ]] ||
			die "the series lists '$name', which is not in '$folder'" 'Install probesmith again.'
		last=$(patch_parts "$name" | tail -n 1)
		[[ -n $last ]] || continue
		awk '/^Omits: all/ { none = 1 } /^@@ / { none = 0 } END { exit !none }' <"$folder/$last" || printf '%s\n' "$name"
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

# patch_text FILE: an editor may have dropped the last newline, which patch(1) insists on.
patch_text() {
	sed "\$a\\" -- "$1"
}

# apply_patch FILE [STRIP-LEVEL [OPTIONS...]]: in the current directory, exactly, and with no question asked.
apply_patch() {
	local output
	[[ -s $1 ]] || die "the patch '$1' is empty"
	if output=$(patch_text "$1" | gnu patch "-p${2:-1}" --fuzz=0 --get=0 --force --no-backup-if-mismatch \
		--reject-file=- "${@:3}" 2>&1); then
		printf '%s\n' "$output"
		return
	fi
	die "the patch '$1' does not apply to $INTERPRETER $RELEASE" \
		"$(awk '/^patching file / { file = substr($0, 15) ": "; next }
			/^Hunk .* succeeded/ { next }
			/^Hunk / { print file $0; next }
			{ print }' <<<"$output" | sed -n 1,20p)" \
		"It was tried with -p${2:-1} and no fuzz: refresh it for this source." ${MISFIT_ADVICE:+"$MISFIT_ADVICE"}
}
