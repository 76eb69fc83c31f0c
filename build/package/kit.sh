# shellcheck shell=bash disable=SC2034
# Packaging the kit itself, from the tarball of `make dist`.

TEMPLATES=$KIT/build/package/kit
PACKAGE=probesmith
CONFIGURE_SCRIPT=configure CONFIGURED_MARK=config.status

# build_dependencies COLUMN: here, what `probesmith build` needs, which the package recommends.
build_dependencies() {
	data_lines "$KIT/build/deps/interpreters" | awk -v column="$1" \
		'($1 ~ /^(all|perl|ruby)$/ && $3 != "tar" && $3 != "flock" || $3 == "xz") && !seen[$column]++ { print $column }'
}

plan_package() {
	local needs=("$FORMAT")
	[[ -f $SOURCE ]] || usage_error "the kit is packaged from the tarball of 'make dist'; name it with --source"
	[[ -z $REFRESH$NO_FIXES$REQUIRE_FIXES${USER_PATCHES[*]}${CONFIGURE_ARGS[*]} ]] ||
		usage_error '--refresh, --no-fixes, --require-fixes, --patch and configure arguments are only for an interpreter'
	[[ -z $SHA256 || $SHA256 == "$(sha256 <"$SOURCE")" ]] ||
		die "'$SOURCE' has the wrong SHA-256" 'Download it again, or correct --sha256.'
	[[ -z $SOURCE_ONLY ]] || needs=("${SOURCE_TOOLS[@]}")
	check_dependencies "${needs[@]}" tar flock xz "$(source_decompressor)" || exit
}

prepare_source() {
	local version
	stage unpack
	version=$(sed -n "s/^PACKAGE_STRING='probesmith \([0-9][0-9A-Za-z.+~]*\)'$/\1/p" "$TREE/configure")
	[[ -n $version ]] || die "'$SOURCE' is not a release of probesmith" "Give the tarball of 'make dist'."
	FIELDS+=([PACKAGE]=$PACKAGE [VERSION]=$version [REVISION]=$REVISION)
}

add_files() {
	:
}

stage_check() {
	extract_payload "$WORK/payload"
	[[ $("$WORK/payload/usr/bin/probesmith" --version) == "probesmith ${FIELDS[VERSION]}" ]] ||
		die 'the packaged command does not run'
}
