# shellcheck shell=bash
# Stage: make TREE, a writable copy of the source. A tarball is checked whole before any of it is used.

# unpack_tarball FILE DIRECTORY NAME-FILE: the last gets the name that the folder had in the tarball.
unpack_tarball() {
	local tar=$WORK/source.tar output
	check_dependencies "$(decompressor "$1")"
	if ! output=$(decompress "$1" 2>&1 >"$tar"); then
		rm -f -- "$tar"
		[[ $output != *'No space left'* ]] || die "$output"
		refuse_archive "$1" "$output"
	fi
	check_tar "$tar" "$1" >"$3" || { rm -f -- "$tar" && exit 1; }
	mkdir -- "$WORK/unpacked"
	run gnu tar --force-local --no-same-owner --no-same-permissions -xf "$tar" -C "$WORK/unpacked"
	rm -- "$tar"
	chmod u+w -- "$WORK/unpacked"/*
	mv -- "$WORK/unpacked"/* "$2"
	rmdir -- "$WORK/unpacked"
}

stage_unpack() {
	local archive=${SOURCE:-$(readlink -- "$WORK/archive")}
	remove_tree "$TREE" "$WORK/unpacked"
	if [[ -d $SOURCE ]]; then
		mkdir -- "$TREE"
		gnu tar -C "$SOURCE" --exclude=./.git -cf - . | gnu tar -C "$TREE" --no-same-owner -xf -
		echo "$SOURCE_SHA256 $SOURCE" >"$WORK/origin"
	else
		unpack_tarball "$archive" "$TREE" "$WORK/top-folder"
		echo "$(sha256 <"$archive") ${archive##*/}" >"$WORK/origin"
	fi
	chmod -R u+w -- "$TREE"

	[[ -f $TREE/$CONFIGURE_SCRIPT ]] ||
		die "the source has no $CONFIGURE_SCRIPT script" 'Use a release, or generate the script first.'
	# Its makefiles could name the original directory, and write there.
	[[ ! -e $TREE/$CONFIGURED_MARK ]] ||
		die "the source has been configured already" "Run 'make distclean' in it, or use a release."
}
