# shellcheck shell=bash
# Stage: put the staged install at TARGET. It is completed beside TARGET and then renamed, so that
# TARGET is always one whole install.

# supersedes NAME: the same command made that build, when its SPEC stood for an older release.
supersedes() {
	local older=${1#"$INTERPRETER@"}
	older=${older%"${STOCK:+-stock}"}
	[[ -z $SOURCE && $SPEC != *"$RELEASE" && $NAME == "$INTERPRETER@$RELEASE${STOCK:+-stock}" &&
		$1 == "$INTERPRETER@$older${STOCK:+-stock}" && $older =~ ^"$MINOR".[0-9]+$ ]] && is_newer "$RELEASE" "$older"
}

# Stop unless TARGET is free, or holds an install that this one is meant to replace.
require_own_target() {
	local owner remedy='Choose another --prefix, such as a new folder inside it.'
	[[ -e $TARGET ]] || return 0
	[[ -d $TARGET ]] || die "the prefix '$TARGET' is not a directory" 'Choose another --prefix.'
	if has_manifest "$TARGET"; then
		require_manifest "$TARGET"
		owner=$(manifest_values "$TARGET" name)
		[[ $(name_id "$owner") == "$(name_id "$NAME")" ]] || ! is_installed "$TARGET" || supersedes "$owner" ||
			die "the prefix '$TARGET' holds the build '$owner'" \
				"Choose another --prefix, or first run 'probesmith remove $owner'."
	elif [[ ! -r $TARGET || -n $(ls -A -- "$TARGET") ]]; then
		die "the prefix '$TARGET' holds files that probesmith did not install" "$remedy"
	fi
	[[ $(gnu stat -c %d -- "$TARGET") == "$(gnu stat -c %d -- "$TARGET/..")" ]] ||
		die "the prefix '$TARGET' is a mount point, which cannot be replaced in one step" "$remedy"
}

manifest_facts() {
	local argument
	echo "name $NAME"
	echo "language $INTERPRETER"
	echo "release $RELEASE"
	echo "state installed"
	echo "kind $(if [[ -n $STOCK ]]; then echo stock; else echo patched; fi)"
	echo "prefix $INSTALL_PREFIX"
	echo "probes $(probed_file)"
	echo "tested ${TEST:-no}"
	echo "key $INSTALL_KEY"
	echo "source $(<"$WORK/origin")"
	[[ -n $FIXES ]] || echo "unfixed $UNFIXED"
	[[ -z $FIXES ]] || printf '%s\n' "fixes $FIXES_ID" "$(<"$WORK/fixes")" | sed '/^$/d'
	build_inputs
	for argument in "${CONFIGURE[@]:2}"; do echo "flag $argument"; done
}

# The paths in TARGET that the user added or changed, NUL-terminated, parents first.
users_paths() {
	local path line files=()
	read_owned "$TARGET"
	while IFS= read -rd '' path; do
		if [[ -L $TARGET/$path ]]; then
			[[ ${OWNED[$path]-} == link ]] || printf '%s\0' "$path"
		elif [[ -d $TARGET/$path ]]; then
			[[ ${OWNED[$path]-} == directory ]] || printf '%s\0' "$path"
		elif [[ -f $TARGET/$path && -n ${OWNED[$path]-} ]]; then
			files+=("$path")
		else
			printf '%s\0' "$path"
		fi
	done <"$WORK/old-paths"
	((${#files[@]} == 0)) || (cd -- "$TARGET" && printf '%s\0' "${files[@]}" | hash_files) |
		while IFS= read -r line; do
			[[ ${OWNED[${line:66}]} == "${line:0:64}" ]] || printf '%s\0' "${line:66}"
		done
}

# carry_over NEW: give it the user's files. Where it has a file of the same name, the user's is kept
# beside that one.
carry_over() {
	local path kept aside=()
	walk "$TARGET" >"$WORK/old-paths"
	users_paths >"$WORK/users-paths"
	while IFS= read -rd '' path; do
		for kept in "${aside[@]}"; do [[ $path != "$kept"/* ]] || continue 2; done
		if [[ -L $1/$path || -f $1/$path || (-d $1/$path && (-L $TARGET/$path || ! -d $TARGET/$path)) ]]; then
			kept=$path.saved
			while [[ -e $TARGET/$kept || -L $TARGET/$kept ]]; do kept+=.saved; done
			gnu cp -a -- "$TARGET/$path" "$1/$kept"
			note "kept your $path as $kept" >&2
			aside+=("$path")
		else
			printf '%s\0' "$path"
		fi
	done <"$WORK/users-paths" >"$WORK/carried"
	gnu tar -C "$TARGET" --null --no-recursion -T "$WORK/carried" -cf - | gnu tar -C "$1" -xpf -
}

# swap NEW: make it TARGET, and leave the old install in its place. Where the system cannot exchange
# two directories it takes two renames, and recover_target mends a death between them.
swap() {
	if "${COMPILER[@]}" -o "$WORK/exchange" "$KIT/build/stages/exchange.c" &&
		"$WORK/exchange" "$1" "$TARGET"; then
		return
	fi
	trap '' TERM
	mv -- "$TARGET" "$(beside "$TARGET" old)"
	mv -- "$1" "$TARGET"
}

recover_target() {
	[[ -e $TARGET || ! -d $(beside "$TARGET" old) ]] || mv -- "$(beside "$TARGET" old)" "$TARGET"
}

# retire_name NAME: it no longer stands for what TARGET holds.
retire_name() {
	[[ -n $1 && $(name_id "$1") != "$(name_id "$NAME")" ]] || return 0
	[[ $(registered_prefix "$1") != "$TARGET" ]] || rm -- "$NAMES_DIR/$(name_id "$1")"
	note "it replaces $1"
}

stage_publish() {
	local earlier=''
	manifest_facts | write_manifest "$STAGED"
	mkdir -p -- "$(dirname -- "$TARGET")"
	lock_prefix "$TARGET"
	recover_target
	require_own_target
	! is_installed "$TARGET" || earlier=$(manifest_values "$TARGET" name)

	INCOMING=$(beside "$TARGET" new)
	OUTGOING=$(beside "$TARGET" old)
	remove_tree "$INCOMING" "$OUTGOING"
	trap 'recover_target; remove_tree "$INCOMING" "$OUTGOING"' EXIT
	run mv -- "$STAGED" "$INCOMING"
	! has_manifest "$TARGET" || carry_over "$INCOMING"
	[[ -n $DESTDIR_OPTION ]] || register "$NAME" "$TARGET"
	if [[ -e $TARGET ]]; then
		gnu chmod --reference="$TARGET" -- "$INCOMING"
		swap "$INCOMING"
	else
		mv -- "$INCOMING" "$TARGET"
	fi
	retire_name "$earlier"
}
