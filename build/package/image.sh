# shellcheck shell=bash disable=SC2034,SC2153
# probesmith package image: an OCI image of Debian with an interpreter's .debs and this probesmith in it.

load package/{deb,interpreter} package/image/{contents,root,archive}

# What only a build of the packages can use.
refuse_build_options() {
	[[ -z $SOURCE$SHA256$REFRESH$NO_FIXES$REQUIRE_FIXES${USER_PATCHES[*]}${CONFIGURE_ARGS[*]} && $REVISION == 1 ]] ||
		usage_error '--debs takes packages as they are, so leave out the options for building them'
}

plan_image() {
	local INSTEAD="Elsewhere, build the kit's Containerfile with Docker or Podman."
	[[ ${SPEC,,} != probesmith ]] ||
		usage_error "an image is of a Perl or Ruby; for the tracer alone, run 'make static' in the kit's build folder"
	[[ -z $DEBS ]] || refuse_build_options
	[[ -n ${PROBESMITH_BIN-} ]] || die 'the harness needs the probesmith command' "Run 'probesmith package'."
	choose_release "$SPEC"
	check_dependencies image flock tar || exit
	debian_mirror >/dev/null ||
		die 'an image is made from a Debian mirror, and apt has none here' \
			'Name one in PROBESMITH_DEBIAN_MIRROR.' "$INSTEAD"
	[[ -n $SUITE ]] || SUITE=$(own_suite) ||
		die "this machine is not Debian, so what it compiles may not run in Debian's image" \
			'Name a release of Debian with --suite, whose libraries are as new as those here.' "$INSTEAD"
	ARCHITECTURE=$(dpkg --print-architecture)
	if [[ -n $DEBS ]]; then
		PACKAGE=$INTERPRETER$MINOR-probesmith
		find_debs "$DEBS"
	else
		plan_package
	fi
}

# The code name of the Debian that this machine runs.
# shellcheck disable=SC1091
own_suite() (
	. /etc/os-release 2>/dev/null && [[ ${ID-} == debian ]] && echo "${VERSION_CODENAME:-sid}"
)

build_debs() {
	prepare_source
	stage describe
	stage package
	stage check
	find_debs "$PRODUCTS"
}

# package_image ARGS...
package_image() {
	local file FORMAT=deb
	parse_options '--outdir --suite --debs --revision --refresh --no-fixes --require-fixes --source --sha256 --patch --keep -j --jobs --' "$@"
	[[ -n $OUTDIR ]] || usage_error 'where to? Give --outdir DIR'
	JOBS=${JOBS:-$(nproc)}
	choose_maintainer
	choose_date
	require_creatable "$OUTDIR" 'Choose another --outdir.'
	[[ $OUTDIR/ != "$TREES_DIR"/* ]] || die "--outdir '$OUTDIR' is among the build trees" 'Choose another.'

	plan_image
	NAME=$PACKAGE
	use_work_folder "$PACKAGE+image"
	[[ $DEBS/ != "$WORK"/* ]] || die "--debs '$DEBS' is in the folder that this run empties" 'Move it elsewhere.'
	PRODUCTS=$WORK/products
	lock_build "${WORK##*/}"
	AFTER_INTERRUPT='No image was made.'
	catch_interrupts
	start_log
	empty_work_folder

	stage mirror
	[[ -n $DEBS ]] || build_debs
	stage root
	stage archive
	stage deliver
	for file in "$PRODUCTS"/*; do printf '%s\n' "$OUTDIR/${file##*/}"; done
	[[ -n $KEEP ]] || remove_tree "$WORK"
	say "the image $(image_name) is in $OUTDIR/$(archive_name) ($(clock "$SECONDS"))" ${KEEP:+"work: $WORK"}
}
