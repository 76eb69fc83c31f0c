# shellcheck shell=bash disable=SC2034
# What a SPEC means, from the table in build/versions.

# version_rows KIND LANGUAGE: the remaining columns of the matching rows.
version_rows() {
	data_lines "$KIT/build/versions" |
		awk -v kind="$1" -v language="$2" '$1 == kind && $2 == language { $1 = $2 = ""; print substr($0, 3) }'
}

# release_row KIND: the columns after those that name this release.
release_row() {
	version_rows "$1" "$INTERPRETER" | awk -v release="$RELEASE" '$1 == release { $1 = ""; print substr($0, 2) }'
}

# Sort version numbers, Debian's too, or lines that start with one.
newest_first() {
	gnu sort -Vru -k1,1
}

# is_newer VERSION OTHER: an empty one is the oldest.
is_newer() {
	[[ $1 != "$2" && $(printf '%s\n' "$1" "$2" | newest_first | sed -n 1p) == "$1" ]]
}

# The date by which upstream's fixes to this minor version end, if it is known. An older one ends no later.
end_of_life() {
	local minor date
	version_rows ends "$INTERPRETER" | newest_first | while read -r minor date; do
		is_newer "$MINOR" "$minor" || echo "$date"
	done | tail -n 1
}

# known_releases LANGUAGE
known_releases() {
	version_rows upstream "$1" | awk '{ print $1 }'
}

# default_release LANGUAGE [MINOR]
default_release() {
	if [[ -n ${2-} ]]; then
		known_releases "$1" | awk -v minor="$2." 'index($0, minor) == 1 && !seen++'
	else
		version_rows default "$1"
	fi
}

# known_minors LANGUAGE: newest first.
known_minors() {
	known_releases "$1" | cut -d. -f1,2 | sort -u -t. -k1,1nr -k2,2nr
}

# series_file LANGUAGE
series_file() {
	printf '%s\n' "$KIT/patches/$1/series"
}

supported_specs() {
	local language release specs=()
	for language in perl ruby; do
		for release in $(known_releases "$language"); do
			[[ ! -f $(series_file "$language") ]] || specs+=("$language@$release")
		done
	done
	printf '%s\n' "${specs[*]}"
}

# parse_spec SPEC: set SPEC_LANGUAGE, and SPEC_MINOR and SPEC_RELEASE as far as SPEC gives them.
parse_spec() {
	[[ ${1,,} =~ ^(perl|ruby)([@-]v?(([0-9]+\.[0-9]+)(\.[0-9]+)?))?$ ]] || return
	SPEC_LANGUAGE=${BASH_REMATCH[1]}
	SPEC_MINOR=${BASH_REMATCH[4]}
	SPEC_RELEASE=${BASH_REMATCH[5]:+${BASH_REMATCH[3]}}
}

# refuse_version WHAT
refuse_version() {
	die "$1 is not supported" "Supported: $(supported_specs)," \
		'and other releases of those minor versions with --source or --sha256.' \
		'With --source, a build can also try the patches of the nearest version.'
}

# choose_release SPEC: set INTERPRETER, RELEASE and MINOR, or stop. A stock build needs no series, and
# identify_source judges the version of a --source.
choose_release() {
	parse_spec "$1" || refuse_version "'$1'"
	INTERPRETER=$SPEC_LANGUAGE
	RELEASE=${SPEC_RELEASE:-$(default_release "$INTERPRETER" "$SPEC_MINOR")}
	MINOR=${RELEASE%.*}
	[[ -n ${SOURCE-} || (-n $RELEASE && -n $(default_release "$INTERPRETER" "$MINOR")) ]] || refuse_version "$1"
	[[ -n ${STOCK-} || -f $(series_file "$INTERPRETER") ]] || refuse_version "$1"
}
