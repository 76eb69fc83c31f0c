# shellcheck shell=bash disable=SC2034
# probesmith patches: export all that we change in an interpreter, for someone else's build.

load lib/options lib/source lib/archive lib/{series,export} lib/deps lib/debian lib/runner stages/{fetch,unpack}

usage() {
	cat <<'END'
Usage: probesmith patches SPEC [--outdir DIR] [--source TARBALL|DIR] [--sha256 HEX] [--series MINOR]

Print our changes to an interpreter as one stream for 'patch -p1'. One of the patches adds
the provider files, so the result needs nothing else. It is made against the source, which is
fetched as for a build.

  --outdir DIR    write a quilt series into DIR instead, which must be new or empty
  --series MINOR  try that version's patches on a source whose own version has none
END
}

stage_export() {
	cd -- "$TREE" || exit
	export_series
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
	parse_options '--outdir --source --series --sha256' "$@"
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
