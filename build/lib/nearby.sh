# shellcheck shell=bash disable=SC2153
# Trying a supported version's series on the source of a minor version that has none.

# The supported minor versions on each side of this one, the newer first.
neighbours() {
	local minor newer=''
	for minor in $(known_minors "$INTERPRETER"); do
		is_newer "$minor" "$MINOR" || { echo "${newer:+$newer }$minor" && return; }
		newer=$minor
	done
	echo "$newer"
}

offer_nearest() {
	local nearest other offer
	read -r nearest other <<<"$(neighbours)"
	offer="To try the patches of the nearest version, which are untested on it, add --series $nearest"
	offer+="${other:+ or --series $other}."
	[[ $SUBCOMMAND != package ]] || offer="Only 'probesmith build' can try the patches of another version, with --series."
	die "$INTERPRETER@$RELEASE is not supported" "Supported: $(supported_specs)." "$offer"
}

# Once --source has given its release: leave SERIES_MINOR set only if another version's series is to be tried.
choose_series() {
	if [[ -n $(default_release "$INTERPRETER" "$MINOR") ]]; then
		[[ ${SERIES_MINOR:-$MINOR} == "$MINOR" ]] ||
			usage_error "$INTERPRETER $MINOR has patches of its own, so leave out --series"
		SERIES_MINOR=''
	elif [[ -n $STOCK ]]; then
		SERIES_MINOR=''
	elif [[ -z $SERIES_MINOR ]]; then
		offer_nearest
	elif [[ -z $(default_release "$INTERPRETER" "$SERIES_MINOR") ]]; then
		usage_error "--series takes one of $(known_minors "$INTERPRETER" | xargs), not '$SERIES_MINOR'"
	else
		say "warning: the patches for $INTERPRETER $SERIES_MINOR are untested on $RELEASE"
	fi
}

# Try the whole series on a copy of the current directory, so as to name every patch that fails.
require_series_fits() (
	local name minor failed=() remedy=()
	cp -al -- . "$WORK/trial"
	cd -- "$WORK/trial" || exit
	for name in $(series_patches); do
		if (plain_patch "$name" >"$WORK/trial.patch") 2>/dev/null; then
			! grep -q '^diff --git ' -- "$WORK/trial.patch" || apply_patch "$WORK/trial.patch" >/dev/null
		else
			failed+=("$name: $(awk 'NR == 1 { first = $0 } END { print first (NR > 1 ? "; and " NR - 1 " more" : "") }' \
				"$WORK/copies/errors")")
		fi
	done
	remove_tree "$WORK"/{trial,trial.patch,copies}
	((${#failed[@]})) || return 0
	for minor in $(neighbours); do [[ $minor == "$SERIES_MINOR" ]] || remedy+=("--series $minor may fit better."); done
	die "${#failed[@]} of the patches for $INTERPRETER $SERIES_MINOR failed on $RELEASE" "${failed[@]}" \
		"${remedy[@]}" "To port them, see 'Adding a release' in docs/internals/developing.md."
)
