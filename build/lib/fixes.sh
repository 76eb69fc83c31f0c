# shellcheck shell=bash disable=SC2153
# Which of Debian's fixes a build or a package has, and what the user is told of those that it lacks.

# The path of Debian's tarball, or else the reason why there is none.
FIXES='' UNFIXED=''

check_fixes_options() {
	[[ -z $REFRESH || -z $NO_FIXES$SOURCE ]] ||
		usage_error "--refresh gets Debian's fixes, which --no-fixes and --source leave out"
	[[ -z $REQUIRE_FIXES || -z $NO_FIXES$SOURCE ]] ||
		usage_error "--require-fixes needs Debian's fixes, which --no-fixes and --source leave out"
}

fixes_cache() {
	printf '%s\n' "$DOWNLOADS_DIR/debian/$INTERPRETER-$RELEASE"
}

# The newest revision in the cache, or nothing.
cached_revision() {
	[[ ! -d $(fixes_cache) ]] || gnu find "$(fixes_cache)" -name "$(debian_package)_*.debian.tar.xz" -printf '%f\n' |
		sed -e 's/^[^_]*_//' -e 's/\.debian\.tar\.xz$//' | newest_first | sed -n 1p
}

# Set FIXES or UNFIXED, from the options and the cache.
choose_fixes() {
	local version
	version=$(cached_revision)
	FIXES='' UNFIXED=''
	if [[ -n $NO_FIXES ]]; then
		UNFIXED=declined
	elif [[ -n $SOURCE ]]; then
		UNFIXED=own-source
	elif [[ -z $(release_row suite) ]]; then
		UNFIXED=unlisted
	elif [[ -z $version ]]; then
		UNFIXED=unavailable
	else
		FIXES=$(fixes_cache)/$(debian_package)_$version.debian.tar.xz
	fi
}

# After choose_fixes: whether to ask the archive.
should_fetch_fixes() {
	[[ $UNFIXED == unavailable || (-n $FIXES && -n $REFRESH) ]]
}

# fixes_title FILE: such as "perl 5.40.1-6".
fixes_title() {
	local name=${1##*/}
	name=${name%.debian.tar.xz}
	printf '%s\n' "${name/_/ }"
}

report_fixes() {
	local details=() missing="cannot get Debian's fixes to $INTERPRETER $RELEASE"
	case $UNFIXED in
	'')
		[[ ! -f $(fixes_cache)/warnings ]] || mapfile -t details <"$(fixes_cache)/warnings"
		[[ -z $(gnu find "$FIXES" -mtime +30) ]] ||
			details+=('They were fetched more than 30 days ago; --refresh looks for newer ones.')
		say "$NAME: with the fixes of Debian's $(fixes_title "$FIXES")" "${details[@]}"
		;;
	unavailable)
		details=("To have them, run this again when Debian's archive is in reach (PROBESMITH_DEBIAN_MIRROR names a mirror),"
			"or put Debian's $(debian_package)_VERSION.debian.tar.xz in '$(fixes_cache)'.")
		[[ -z $REQUIRE_FIXES ]] || die "$NAME: $missing" "${details[@]}"
		say "$NAME: warning: $missing, so it lacks every security fix since that release" "${details[@]}" \
			'--no-fixes does without them, and --require-fixes makes this an error.'
		;;
	*)
		[[ -z $REQUIRE_FIXES ]] || die "$NAME: $missing" "They are known for: $(known_releases "$INTERPRETER" | xargs)."
		say "$NAME: without Debian's fixes; it has only those of its source and of --patch"
		;;
	esac
}

# Warn of a release that upstream has left behind.
report_age() {
	local end newest
	end=$(end_of_life)
	[[ -z $end || ! $end < $(date -u +%Y-%m-%d) ]] ||
		say "$NAME: warning: $INTERPRETER $MINOR has been past its end of life since $end" \
			"Its makers publish no more security fixes for it, and Debian's may be incomplete."
	newest=$(default_release "$INTERPRETER" "$MINOR")
	! is_newer "$newest" "$RELEASE" ||
		say "$NAME: warning: $INTERPRETER $newest has later fixes than $RELEASE" "Its SPEC is $INTERPRETER@$MINOR."
}

fixes_rules() {
	data_lines "$KIT/build/package/debian-only"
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
	DEBIAN_ONLY=$(fixes_rules)
	data_lines "$WORK/debian/patches/series" | while read -r name _; do
		[[ -f $WORK/debian/patches/$name && /$name/ != */../* ]] ||
			die "Debian's series lists '$name', which is not among its patches" 'Pass --refresh.'
		! is_fix "$name" || printf '%s\n' "$name"
	done
}

# Apply the fixes in the current directory, add them to the series in EXPORT, and list them in WORK/fixes
# as lines of a manifest.
export_fixes() {
	local name
	: >"$WORK/fixes"
	[[ -n $FIXES ]] || return 0
	unpack_tarball "$FIXES" "$WORK/debian" /dev/null
	# shellcheck disable=SC2034 # For apply_patch and plain_patch.
	MISFIT_ADVICE="This is with the fixes of Debian's $(fixes_title "$FIXES"), which --no-fixes leaves out."
	debian_fixes | while read -r name; do
		export_patch "$WORK/debian/patches/$name" "debian/${name//\//-}"
		echo "fix $(sha256 <"$WORK/debian/patches/$name") $name" >>"$WORK/fixes"
	done
}
