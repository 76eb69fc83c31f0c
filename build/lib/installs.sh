# shellcheck shell=bash
# Finding installs by name. Each name is a link in NAMES_DIR to a prefix.

# The name as a file name. Perl's build cannot take an @ in a path.
name_id() {
	printf '%s\n' "${1//@/-}"
}

is_valid_name() {
	local LC_ALL=C
	[[ $1 =~ ^[A-Za-z0-9][A-Za-z0-9._@-]{0,99}$ ]]
}

# registered_prefix NAME: where that very name was published, if a manifest is still there.
registered_prefix() {
	local link
	link=$NAMES_DIR/$(name_id "$1")
	[[ -L $link ]] && has_manifest "$link" && readlink -- "$link"
}

# register NAME PREFIX
register() {
	local link
	link=$NAMES_DIR/$(name_id "$1")
	mkdir -p -- "$NAMES_DIR"
	[[ -L $link && $(readlink -- "$link") == "$2" ]] || ln -sfn -- "$2" "$link"
}

registered_ids() {
	[[ ! -d $NAMES_DIR ]] || gnu find "$NAMES_DIR" -mindepth 1 -type l -printf '%f\n' | gnu sort -V
}

# candidate_names NAME: the names that it may stand for, best first. A SPEC without a full release
# stands for the default release, else for the newest one of that minor version.
candidate_names() {
	local suffix='' release id
	[[ ${1,,} != *-stock ]] || suffix=-stock
	if ! parse_spec "${1:0:${#1}-${#suffix}}"; then
		! is_valid_name "$1" || printf '%s\n' "$1"
		return 0
	fi
	release=${SPEC_RELEASE:-$(default_release "$SPEC_LANGUAGE" "$SPEC_MINOR")}
	[[ -z $release ]] || echo "$SPEC_LANGUAGE@$release$suffix"
	[[ -z $SPEC_RELEASE ]] || return 0
	for id in $(registered_ids | gnu sort -Vr); do
		[[ ! $id =~ ^"$SPEC_LANGUAGE-${SPEC_MINOR:-${release%.*}}."[0-9]+"$suffix"$ ]] || echo "$id"
	done
}

# find_install NAME [TEST]: set INSTALL_ID and INSTALL_PREFIX, or stop. TEST says which prefixes count.
find_install() {
	local name remedy="'probesmith list' shows the builds."
	for name in $(candidate_names "$1"); do
		if INSTALL_PREFIX=$(registered_prefix "$name") && "${2:-is_installed}" "$INSTALL_PREFIX"; then
			require_manifest "$INSTALL_PREFIX"
			# shellcheck disable=SC2034
			INSTALL_ID=$(name_id "$name")
			return
		fi
	done
	if parse_spec "$1"; then
		remedy="'probesmith build $1' makes it."
	elif parse_spec "${1%-stock}"; then
		remedy="'probesmith build ${1%-stock} --stock' makes it."
	fi
	die "there is no build named '$1'" "$remedy"
}

# lock_build ID: one build or removal at a time for each name.
lock_build() {
	mkdir -p -- "$LOCKS_DIR"
	exec 9>>"$LOCKS_DIR/$1"
	lock 9 "$1"
}

# lock_prefix PREFIX: one change at a time, whatever its name or home. The lock is on the parent,
# since the prefix itself gets replaced.
lock_prefix() {
	exec 8<"$(dirname -- "$1")"
	lock 8 "$1"
}

# beside PREFIX WORD: a hidden sibling, from which a rename is atomic.
beside() {
	printf '%s\n' "${1%/*}/.${1##*/}.probesmith-$2"
}
