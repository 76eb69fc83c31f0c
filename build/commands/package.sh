# shellcheck shell=bash disable=SC2034
# probesmith package: write a source package that needs nothing of the kit, and build it with the
# format's own tools.

load lib/{options,source,archive,series,export,strip-level,deps,dtrace,debian,fixes,runner,tapset} \
	stages/{dependencies,fetch,fixes,unpack,stage} package/common

usage() {
	cat <<'END'
Usage: probesmith package deb|rpm SPEC --outdir DIR [OPTIONS] [-- CONFIGURE-ARGS]
       probesmith package image SPEC --outdir DIR [OPTIONS] [-- CONFIGURE-ARGS]

Make a source package and binary packages of a Perl or Ruby with probes, which install beside the
system's. The SPEC "probesmith" packages the kit itself, from the release tarball in --source.
An image is an OCI archive of Debian, with those .debs and this tracer installed.

  --outdir DIR          gets all of the files, or none
  --revision N          the package's revision (default: 1); raise it for a rebuild
  --refresh             ask Debian's archive for newer fixes than those in the cache
  --no-fixes            leave out Debian's fixes, as --source does
  --require-fixes       stop if Debian's fixes cannot be had, instead of warning
  --source TARBALL|DIR  package this source as it is
  --sha256 HEX          the tarball's hash; needed to download an unlisted release
  --patch FILE          apply this too, after ours (repeatable)
  --source-only         make only the source package
  --suite NAME          an image's release of Debian (default: this machine's)
  --debs DIR            make an image of the .debs there, and build none
  --keep                keep the build tree
  -j N                  run N jobs at once (default: one for each processor)

DEBFULLNAME and DEBEMAIL name the maintainer, and SOURCE_DATE_EPOCH gives the date.
END
}

# The outputs are completed in a hidden folder of OUTDIR, and then only renamed.
stage_deliver() {
	local file
	mkdir -p -- "$OUTDIR"
	INCOMING=$(mktemp -d "$OUTDIR/.probesmith-XXXXXX")
	trap 'remove_tree "$INCOMING"' EXIT
	for file in "$PRODUCTS"/*; do
		[[ ! -d $OUTDIR/${file##*/} ]] || die "'$OUTDIR/${file##*/}' is a directory" 'Choose another --outdir.'
		cp -- "$file" "$INCOMING"
	done
	trap '' TERM
	mv -f -- "$INCOMING"/* "$OUTDIR"
}

main() {
	local file
	clean_environment
	# The packaging tools choose these, and record only their own choice.
	unset CC CFLAGS CPPFLAGS LDFLAGS
	umask 022
	FORMAT=${1-}
	FORMAT=${FORMAT,,}
	if [[ $FORMAT == image ]]; then
		load package/image
		package_image "${@:2}"
		return
	fi
	[[ $FORMAT == deb || $FORMAT == rpm ]] || usage_error "which format? Give image, deb or rpm first${1:+, not }${1:+"'$1'"}"
	parse_options '--outdir --revision --refresh --no-fixes --require-fixes --source --sha256 --patch --source-only --keep -j --jobs --' "${@:2}"
	[[ -n $OUTDIR ]] || usage_error 'where to? Give --outdir DIR'
	JOBS=${JOBS:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}
	choose_maintainer
	choose_date
	require_creatable "$OUTDIR" 'Choose another --outdir.'
	[[ $OUTDIR/ != "$TREES_DIR"/* ]] || die "--outdir '$OUTDIR' is among the build trees" 'Choose another.'

	load "package/$FORMAT"
	if [[ ${SPEC,,} == probesmith ]]; then load package/kit; else load package/interpreter; fi
	plan_package
	NAME=$PACKAGE
	use_work_folder "$PACKAGE+$FORMAT"
	PRODUCTS=$WORK/products
	lock_build "${WORK##*/}"
	AFTER_INTERRUPT='No package was made.'
	catch_interrupts
	start_log
	empty_work_folder

	prepare_source
	stage describe
	stage package
	[[ -n $SOURCE_ONLY ]] || stage check
	stage deliver
	for file in "$PRODUCTS"/*; do printf '%s\n' "$OUTDIR/${file##*/}"; done
	[[ -n $KEEP ]] || remove_tree "$WORK"
	say "$PACKAGE is packaged in $OUTDIR ($(clock "$SECONDS"))" ${KEEP:+"tree: $TREE"}
}
