# shellcheck shell=bash disable=SC2034,SC2153
# Which source a command means: the release, and a hash that stands for its contents.

load lib/nearby

SOURCE_SHA256=''

# A directory's hash covers the names, links and contents of all that would be copied.
hash_directory() (
	cd -- "$1" || exit
	{
		gnu find . -path ./.git -prune -o -printf '%y %p %l\0' | sort -z
		find . -path ./.git -prune -o -type f -print0 | sort -z | hash_files
	} | sha256
)

# The release that --source holds, or nothing.
source_release() {
	if [[ -d $SOURCE ]]; then
		(cd -- "$SOURCE" && cat -- "${VERSION_FILES[@]}") 2>/dev/null | read_release || true
		return
	fi
	local text
	text=$(decompress "$SOURCE" 2>/dev/null |
		gnu tar -xOf - --wildcards "*/${VERSION_FILES[0]}" 2>/dev/null | tr -d '\000') || true
	read_release <<<"$text"
}

# Say why --source has no release in it.
refuse_source() {
	local output
	if [[ ! -d $SOURCE ]]; then
		[[ -s $SOURCE ]] || refuse_archive "$SOURCE" 'It is empty.'
		output=$({ decompress "$SOURCE" | gnu tar -tf - >/dev/null; } 2>&1) ||
			refuse_archive "$SOURCE" "${output%%$'\n'*}"
	fi
	die "'$SOURCE' is not a $INTERPRETER source: no folder in it has a ${VERSION_FILES[0]} with a version" \
		'Give a release tarball, or the top directory of one.'
}

# What unpacks the source, as far as is known before it is fetched.
source_decompressor() {
	if [[ -z $SOURCE ]]; then echo xz; elif [[ -f $SOURCE ]]; then decompressor "$SOURCE"; fi
}

# After choose_release: let --source settle the release, and require a hash for a download.
identify_source() {
	local release
	if [[ -z $SOURCE ]]; then
		[[ -n $SHA256 || -n $(tarball_candidates) ]] ||
			die "there is no known SHA-256 for $INTERPRETER $RELEASE, and a download needs one" \
				'Pass the hash that upstream announced with --sha256, or a tarball with --source.'
		SOURCE_SHA256=$SHA256
		return
	fi

	if [[ -d $SOURCE ]]; then
		[[ -z $SHA256 ]] || usage_error '--sha256 checks a tarball, but --source is a directory'
		[[ $TREES_DIR/ != "$SOURCE"/* && $SOURCE != "$TREES_DIR"/* ]] ||
			die "--source '$SOURCE' overlaps the build trees in '$TREES_DIR'" \
				'Set PROBESMITH_HOME to another place, or copy the source.'
	else
		SOURCE_SHA256=$(sha256 <"$SOURCE")
		[[ -z $SHA256 || $SHA256 == "$SOURCE_SHA256" ]] ||
			die "'$SOURCE' has the wrong SHA-256" "expected $SHA256" "got      $SOURCE_SHA256" \
				'Download it again, or correct --sha256.'
	fi
	release=$(source_release)
	[[ -n $release ]] || refuse_source
	[[ ${SPEC_RELEASE:-$release} == "$release" && ${SPEC_MINOR:-${release%.*}} == "${release%.*}" ]] ||
		die "'$SOURCE' holds $INTERPRETER $release, not $SPEC" "Ask for $INTERPRETER@$release."
	choose_release "$INTERPRETER@$release"
	choose_series
	[[ ! -d $SOURCE ]] || SOURCE_SHA256=$(hash_directory "$SOURCE")
}
