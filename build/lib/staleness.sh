# shellcheck shell=bash
# Whether an install still finds its libraries. Its inputs do not tell: a folder may have gone since, and an
# earlier kit may have left the path of its build tree in a module.

# compiled_files PREFIX: the executable, libraries and modules that the install owns, NUL-terminated.
compiled_files() {
	manifest_values "$1" file | cut -c66- | { grep -E "^bin/$INTERPRETER\$|\.so(\.[0-9]+)*\$" || true; } | tr '\n' '\0'
}

# library_folders PREFIX: those that its files name for the loader to search.
library_folders() (
	cd -- "$1" || exit
	compiled_files . | { xargs -0 -r readelf --dynamic -- 2>/dev/null || true; } |
		sed -n 's/.*(R\(UN\)\{0,1\}PATH).*\[\(.*\)\]$/\2/p' | tr : '\n' | sort -u
)

# missing_library PREFIX: the first that the loader cannot find. Under --destdir it needs help with our own.
missing_library() (
	local own
	own=$(dirname -- "$(manifest_values "$1" probes)")
	cd -- "$1" || exit
	compiled_files . | { LD_LIBRARY_PATH=$own${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} xargs -0 -r ldd -- 2>/dev/null || true; } |
		awk '/ => not found$/ && !seen++ { print $1 }'
)

# Print what has gone stale in the install at TARGET, or nothing.
staleness() {
	local folder library
	while IFS= read -r folder; do
		# A new build would have a folder that the user asked for too.
		[[ $folder == /* && $folder/ != "$INSTALL_PREFIX"/* && "${CONFIGURE[*]} ${LDFLAGS-} ${LD_RUN_PATH-}" != *"$folder"* ]] ||
			continue
		if [[ $folder == "$TREES_DIR"/* || ! -d $folder ]]; then
			echo "it looks for libraries in '$folder', which is gone or belongs to a build tree"
			return
		fi
	done < <(library_folders "$TARGET")
	library=$(missing_library "$TARGET")
	[[ -z $library ]] || echo "it needs $library, which is no longer to be found"
}
