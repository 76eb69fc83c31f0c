# shellcheck shell=bash
# The manifest of an install: what it was made from, and the files that it owns.
# docs/guides/building.md describes the format.

MANIFEST_PATH=share/probesmith/manifest
MANIFEST_FORMAT=1

# has_manifest PREFIX
has_manifest() {
	[[ -f $1/$MANIFEST_PATH ]]
}

# manifest_values PREFIX KEY: the value of each line with that key.
manifest_values() {
	LC_ALL=C sed -n -e 's/\r$//' -e "s/^$2 //p" -- "$1/$MANIFEST_PATH"
}

# manifest_problem PREFIX: print why the manifest cannot be used, or nothing.
manifest_problem() {
	local format
	format=$(manifest_values "$1" probesmith-manifest)
	if [[ $format =~ ^[1-9][0-9]{0,8}$ ]] && ((format > MANIFEST_FORMAT)); then
		echo "has format $format, and this probesmith reads up to $MANIFEST_FORMAT; upgrade probesmith"
	elif [[ $format != "$MANIFEST_FORMAT" || $(manifest_values "$1" end) != manifest ||
		! $(manifest_values "$1" language) =~ ^(perl|ruby)$ ]]; then
		echo 'is damaged; move that install away and build it again'
	fi
}

# require_manifest PREFIX
require_manifest() {
	local problem
	problem=$(manifest_problem "$1")
	[[ -z $problem ]] || die "the manifest '$1/$MANIFEST_PATH' $problem"
}

# is_installed PREFIX: false too for what `remove` leaves around a user's own files.
is_installed() {
	has_manifest "$1" && [[ $(manifest_values "$1" state) != removed ]]
}

# write_manifest PREFIX: the facts on standard input, then everything that PREFIX holds.
write_manifest() (
	cd -- "$1" || exit
	mkdir -p "${MANIFEST_PATH%/*}"
	[[ -z $(find . -name $'*[\n\r\\\\]*') ]] ||
		die 'the build installed a file with a line break or a backslash in its name'
	{
		echo "probesmith-manifest $MANIFEST_FORMAT"
		cat
		find . -mindepth 1 -type d | sort | sed 's|^\./|directory |'
		find . -type l | sort | sed 's|^\./|link |'
		find . -type f ! -path "./$MANIFEST_PATH" -print0 | sort -z | hash_files |
			sed 's|^\([0-9a-f]*\)  \./|file \1 |'
		echo 'end manifest'
	} >"$MANIFEST_PATH"
)

# "SHA-256  PATH" for each NUL-terminated path on standard input.
hash_files() {
	xargs -0 -r "$(command -v gsha256sum || echo sha256sum)" --
}

# read_owned PREFIX: fill OWNED, which maps each path to its SHA-256, "link" or "directory".
read_owned() {
	local kind sum path
	declare -gA OWNED=()
	while read -r sum path; do OWNED[$path]=$sum; done < <(manifest_values "$1" file)
	for kind in link directory; do
		while IFS= read -r path; do OWNED[$path]=$kind; done < <(manifest_values "$1" "$kind")
	done
}

# is_complete PREFIX: nothing that the manifest lists has gone.
is_complete() {
	local path
	read_owned "$1"
	for path in "${!OWNED[@]}"; do
		[[ -e $1/$path || -L $1/$path ]] || return
	done
}

# walk PREFIX [FIND-ARGS...]: the NUL-terminated relative paths below it, the manifest aside. Work
# from this and look paths up in OWNED, so that no manifest and no link can lead outside the prefix.
walk() {
	gnu find "$1" -mindepth 1 "${@:2}" -printf '%P\0' | { grep -zvxF "$MANIFEST_PATH" || (($? == 1)); }
}
