# shellcheck shell=bash disable=SC2034
# probesmith patches: export all that we change in an interpreter, for someone else's build.

load lib/options lib/source lib/archive lib/series lib/deps lib/debian lib/runner stages/{fetch,unpack}

usage() {
	cat <<'END'
Usage: probesmith patches SPEC [--outdir DIR] [--source TARBALL|DIR] [--sha256 HEX]

Print our changes to an interpreter as one stream for 'patch -p1'. The provider files become a
last patch, so the result needs nothing else. It is made against the source, which is fetched
as for a build.

  --outdir DIR  write a quilt series into DIR instead, which must be new or empty
END
}

# provider_diff FROM TO: ruby-build takes the "diff --git" line as its sign for -p1.
provider_diff() {
	local old=("a/$2" "$2")
	! cmp -s -- "$2" "$KIT/providers/$1" || return 0
	echo "diff --git a/$2 b/$2"
	if [[ ! -e $2 ]]; then
		echo 'new file mode 100644'
		old=(/dev/null /dev/null)
	fi
	gnu diff -u --label "${old[0]}" --label "b/$2" -- "${old[1]}" "$KIT/providers/$1" || (($? == 1))
}

providers_patch() {
	local from to
	cat <<-END
		Description: Add the provider files that the probe hooks call
		 The patches before this one only add hooks. These files define the probes,
		 and hold the code behind the hooks.
		Origin: vendor, probesmith
		Forwarded: no

	END
	provider_files | while read -r from to; do provider_diff "$from" "$to"; done
}

stage_export() {
	local patch
	cd -- "$TREE" || exit
	mkdir -- "$EXPORT"
	series_patches | while IFS= read -r patch; do
		run apply_patch "$patch"
		cat -- "$patch" >"$EXPORT/${patch##*/}"
		echo "${patch##*/}" >>"$EXPORT/series"
	done
	providers_patch >"$EXPORT/providers.patch"
	echo providers.patch >>"$EXPORT/series"
}

require_free_outdir() {
	[[ ! -e $OUTDIR || (-d $OUTDIR && -z $(ls -A -- "$OUTDIR")) ]] ||
		die "--outdir '$OUTDIR' is not an empty directory" 'Name a new one, such as debian/patches/probesmith.'
	require_creatable "$(dirname -- "$OUTDIR")" 'Choose another --outdir.'
}

write_outdir() {
	INCOMING=$(beside "$OUTDIR" "new$$")
	mkdir -p -- "$(dirname -- "$OUTDIR")"
	trap 'remove_tree "$INCOMING"' EXIT
	cp -R -- "$EXPORT" "$INCOMING"
	gnu mv -T -- "$INCOMING" "$OUTDIR"
	say "wrote $(wc -l <"$OUTDIR/series") patches and their series to $OUTDIR"
}

main() {
	clean_environment
	parse_options '--outdir --source --sha256' "$@"
	choose_release "$SPEC"
	load "lang/$INTERPRETER"
	[[ -z $OUTDIR ]] || require_free_outdir
	check_dependencies "$(source_decompressor)" patch tar flock || exit
	identify_source

	NAME=$INTERPRETER@$RELEASE
	use_work_folder "$(name_id "$NAME")+patches"
	EXPORT=$WORK/export
	lock_build "${WORK##*/}"
	catch_interrupts
	start_log
	empty_work_folder
	[[ -n $SOURCE ]] || stage fetch
	stage unpack
	stage export

	if [[ -n $OUTDIR ]]; then
		write_outdir
	else
		(cd -- "$EXPORT" && xargs cat <series)
	fi
	remove_tree "$WORK"
}
