# shellcheck shell=bash
# Stage: get the debian/ folder of Debian's own package of this release into the cache. Its revision changes
# with each fix, so it has no pinned hash: apt checks it against the archive's signature. An archive that
# cannot deliver is no failure; lib/fixes.sh tells the user what follows from it.

# "VERSION yes|no" for each source package in the suites, by whether it is made from our tarball.
archive_revisions() {
	local sum
	read -r _ sum <<<"$(release_row debian)"
	private_apt "$WORK/apt" apt-cache showsrc --only-source "$(debian_package)" |
		awk -v sum="$sum" 'BEGIN { RS = "" } match($0, /\nVersion: [^\n]*/) {
			print substr($0, RSTART + 10, RLENGTH - 10), (index($0, "\n " sum " ") ? "yes" : "no") }' | newest_first
}

# Prints a warning if some could not be read.
read_indexes() {
	local suite output
	for suite in $(release_row suite); do
		echo "deb-src $(suite_mirror "$suite") $suite main"
	done >"$WORK/apt/sources.list"
	output=$(private_apt "$WORK/apt" apt-get update --error-on=any 2>&1) && return
	echo "warning: not all of Debian's indexes could be read, so fixes may be missing:"
	{ grep -E '^[EW]: ' <<<"$output" || true; } | hide_passwords | sed -n 1,3p
}

# download_revision VERSION
download_revision() {
	local part
	part=$(fixes_cache)/.${WORK##*/}.part
	private_apt "$WORK/apt" apt-get source --only-source --diff-only "$(debian_package)=$1" 2>&1 </dev/null |
		hide_passwords >&2 || return 0
	mkdir -p -- "$(fixes_cache)"
	cp -- ./*.debian.tar.xz "$part"
	mv -f -- "$part" "$(fixes_cache)/$(debian_package)_$1.debian.tar.xz"
	DELIVERED=yes
}

# Get the newest revision that the archive really has, and print a warning for each that is passed over.
download_newest() {
	local version ours cached
	cached=$(cached_revision)
	cd -- "$WORK/apt/files" || exit
	while read -r version ours; do
		if [[ $ours == no ]]; then
			[[ $version != "$MINOR".* ]] || ! is_newer "$version" "$RELEASE" ||
				echo "warning: Debian has moved on to $version, whose fixes this release lacks"
		elif ! is_newer "$cached" "$version"; then
			download_revision "$version"
			[[ -z $DELIVERED ]] || return 0
			[[ $version == "$cached" ]] ||
				echo "warning: the archive lists $version but did not deliver it, so its fixes are missing"
		fi
	done < <(archive_revisions)
}

stage_fixes() {
	local DELIVERED='' warnings=$WORK/apt/warnings
	debian_mirror >/dev/null || { note 'apt has no Debian mirror here' && return; }
	remove_tree "$WORK/apt"
	mkdir -p -- "$WORK/apt/files"
	{
		read_indexes
		download_newest
	} >"$warnings"
	# They hold for as long as this revision is used.
	if [[ -n $DELIVERED ]]; then
		cp -- "$warnings" "$(fixes_cache)/warnings"
	elif [[ -s $warnings ]]; then
		note "$(<"$warnings")"
	else
		note "the archive offers nothing newer for $INTERPRETER $RELEASE"
	fi
	remove_tree "$WORK/apt"
}
