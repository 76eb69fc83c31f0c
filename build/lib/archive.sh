# shellcheck shell=bash
# Reading a tarball without trusting it.

# decompressor FILE: the program that reads it, by its first bytes, since file names lie.
decompressor() {
	case $(od -An -tx1 -N4 -- "$1" | tr -d ' \n') in
	1f8b* | 1f9d*) echo gzip ;;
	425a68*) echo bzip2 ;;
	fd377a58 | 5d0000*) echo xz ;;
	28b52ffd | 5?2a4d18) echo zstd ;;
	4c5a4950) echo lzip ;;
	04224d18) echo lz4 ;;
	894c5a4f) echo lzop ;;
	*) echo cat ;;
	esac
}

# decompress FILE: the tar stream, on standard output.
decompress() {
	local program
	program=$(decompressor "$1")
	if [[ $program == cat ]]; then cat; else "$program" -dc; fi <"$1"
}

# refuse_archive FILE [DETAIL]
refuse_archive() {
	die "'$1' is corrupt, truncated or not a tarball" ${2:+"$2"} 'Download it again.'
}

# check_tar TAR ORIGINAL: stop unless it is whole and stays in one folder; print that folder.
check_tar() {
	local listing verdict
	listing=$(gnu tar --force-local --absolute-names --numeric-owner --quoting-style=c -tvf "$1") ||
		refuse_archive "$2"
	# tar is silent about an archive that was cut between two members.
	[[ -n $listing && $(tail -c 1024 -- "$1" | tr -d '\000' | wc -c) -eq 0 ]] ||
		refuse_archive "$2" 'Its end marker is missing.'
	verdict=$(awk -f "$KIT/build/lib/tar-members.awk" <<<"$listing") ||
		die "'$2' was not unpacked: $verdict" 'A source tarball holds one folder and nothing outside it.'
	printf '%s\n' "$verdict"
}
