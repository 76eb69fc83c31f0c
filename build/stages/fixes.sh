# shellcheck shell=bash
# Stage: get the debian/ folder of Debian's own package of this release into WORK/debian. Its revision
# changes with each fix, so it has no pinned hash: apt checks it against the archive's signature.

# release_row KIND: the columns after this release's in build/versions.
release_row() {
	version_rows "$1" "$INTERPRETER" | awk -v release="$RELEASE" '$1 == release { $1 = ""; print substr($0, 2) }'
}

fixes_cache() {
	printf '%s\n' "$DOWNLOADS_DIR/debian/$INTERPRETER-$RELEASE"
}

# Sort Debian's version numbers, or lines that start with one, newest first.
newest_first() {
	gnu sort -Vru -k1,1
}

# The newest revision in the cache, or nothing.
cached_revision() {
	[[ ! -d $(fixes_cache) ]] || gnu find "$(fixes_cache)" -name "$(debian_package)_*.debian.tar.xz" -printf '%f\n' |
		sed -e 's/^[^_]*_//' -e 's/\.debian\.tar\.xz$//' | newest_first | sed -n 1p
}

# "VERSION yes|no" for each source package in the suites, by whether it is made from our tarball.
archive_revisions() {
	local sum
	read -r _ sum <<<"$(release_row debian)"
	private_apt "$WORK/apt" apt-cache showsrc --only-source "$(debian_package)" |
		awk -v sum="$sum" 'BEGIN { RS = "" } match($0, /\nVersion: [^\n]*/) {
			print substr($0, RSTART + 10, RLENGTH - 10), (index($0, "\n " sum " ") ? "yes" : "no") }' | newest_first
}

read_indexes() {
	local suite output
	mkdir -p -- "$WORK/apt"
	for suite in $(release_row suite); do
		echo "deb-src $(suite_mirror "$suite") $suite main"
	done >"$WORK/apt/sources.list"
	output=$(private_apt "$WORK/apt" apt-get update --error-on=any 2>&1) ||
		note "warning: not all of Debian's indexes could be read, so fixes may be missing:" \
			"$(grep -E '^[EW]: ' <<<"$output" | hide_passwords | sed -n 1,3p)"
}

# Put the newest revision that the archive really has into the cache.
download_fixes() {
	local version ours
	debian_mirror >/dev/null || { note 'apt has no Debian mirror here' && return; }
	read_indexes
	mkdir -p -- "$WORK/apt/files" "$(fixes_cache)"
	cd -- "$WORK/apt/files" || exit
	while read -r version ours; do
		if [[ $ours == no ]]; then
			[[ $version != "$MINOR".* ]] || note "warning: Debian has moved on to $version, whose fixes only --source can bring"
		elif private_apt "$WORK/apt" apt-get source --only-source --diff-only "$(debian_package)=$version" \
			2>&1 </dev/null | hide_passwords; then
			cp -- ./*.debian.tar.xz "$(fixes_cache)/.${WORK##*/}.part"
			mv -f -- "$(fixes_cache)/.${WORK##*/}.part" "$(fixes_cache)/$(debian_package)_$version.debian.tar.xz"
			return
		else
			note "warning: the archive lists $version but did not deliver it, so its fixes are missing"
		fi
	done < <(archive_revisions)
}

stage_fixes() {
	local version
	[[ -z $REFRESH && -n $(cached_revision) ]] || download_fixes
	version=$(cached_revision)
	[[ -n $version ]] ||
		die "cannot get Debian's fixes to $INTERPRETER $RELEASE" \
			"Put Debian's $(debian_package)_VERSION.debian.tar.xz in '$(fixes_cache)'," \
			'or pass --no-fixes for a package without them.'
	unpack_tarball "$(fixes_cache)/$(debian_package)_$version.debian.tar.xz" "$WORK/debian"
	echo "$(debian_package) $version" >"$WORK/fixes"
	note "with the fixes of Debian's $(<"$WORK/fixes")"
}

# matches_rule KIND TEXT: whether a pattern of that kind in build/package/debian-only fits.
matches_rule() {
	local kind pattern
	while read -r kind pattern; do
		# shellcheck disable=SC2053 # It is a pattern.
		[[ $kind != "$1" || $2 != $pattern ]] || return 0
	done <<<"$DEBIAN_ONLY"
	return 1
}

# is_fix NAME: a patch of Debian's series counts, unless it is known to serve only Debian's own build.
is_fix() {
	local patch=$WORK/debian/patches/$1 file
	! matches_rule name "$1" || grep -aq CVE- -- "$patch" || [[ $1 == *CVE-* ]] || return
	while read -r _ file _; do
		matches_rule file "${file#*/}" || return 0
	done < <(grep -a '^+++ ' -- "$patch")
	return 1
}

# The names of the fixes in Debian's series, in its order.
debian_fixes() {
	local name DEBIAN_ONLY
	[[ -f $WORK/debian/patches/series ]] || return 0
	DEBIAN_ONLY=$(data_lines "$KIT/build/package/debian-only")
	data_lines "$WORK/debian/patches/series" | while read -r name _; do
		[[ -f $WORK/debian/patches/$name && /$name/ != */../* ]] ||
			die "Debian's series lists '$name', which is not among its patches" 'Pass --refresh.'
		! is_fix "$name" || printf '%s\n' "$name"
	done
}
