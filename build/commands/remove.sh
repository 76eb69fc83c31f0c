# shellcheck shell=bash
# probesmith remove

usage() {
	cat <<'END'
Usage: probesmith remove NAME

Delete the files that a build's manifest lists, its tree and its log. Modules, gems and other
files that you added stay, and a later build into the same prefix takes them in again.
END
}

# edit_manifest PREFIX SED-SCRIPT
edit_manifest() {
	local manifest=$1/$MANIFEST_PATH
	sed -E -e "$2" -- "$manifest" >"$(beside "$1" manifest)"
	mv -f -- "$(beside "$1" manifest)" "$manifest"
}

# owned_paths KIND-PATTERN PREFIX FIND-ARGS...: those that are still of the kind that was installed.
owned_paths() {
	local path
	walk "${@:2}" | while IFS= read -rd '' path; do
		[[ ! ${OWNED[$path]-} =~ ^$1$ ]] || printf '%s\0' "$2/$path"
	done
}

main() {
	local prefix left
	(($# == 1)) || usage_error 'remove takes one NAME'
	find_install "$1" has_manifest
	lock_build "$INSTALL_ID"
	find_install "$INSTALL_ID" has_manifest
	prefix=$INSTALL_PREFIX
	require_creatable "${prefix%/*}/" 'Remove it as the user who built it.'
	lock_prefix "$prefix"
	[[ $(name_id "$(manifest_values "$prefix" name)") == "$INSTALL_ID" ]] ||
		die "'$prefix' now holds the build '$(manifest_values "$prefix" name)'" 'Remove it by that name.'

	# From here it is no longer an install, and a second run finishes an interrupted one.
	edit_manifest "$prefix" 's/^state .*/state removed/'
	read_owned "$prefix"
	owned_paths '[0-9a-f]{64}' "$prefix" -type f | xargs -0 -r rm -f --
	owned_paths link "$prefix" -type l | xargs -0 -r rm -f --
	owned_paths directory "$prefix" -depth -type d | xargs -0 -r rmdir -- 2>/dev/null || true
	remove_tree "$TREES_DIR/$INSTALL_ID" "$LOGS_DIR/$INSTALL_ID.log" \
		"$(beside "$prefix" new)" "$(beside "$prefix" old)"

	left=$(walk "$prefix" | { grep -zcvxE 'share(/probesmith)?' || true; })
	if ((left > 0)); then
		edit_manifest "$prefix" '/^(file|link) /d'
		say "removed $1; the files that you added are still in $prefix"
	else
		remove_tree "$prefix"
		rm -f -- "$NAMES_DIR/$INSTALL_ID"
		say "removed $1"
	fi
}
