# shellcheck shell=bash disable=SC2034,SC2153
# Packaging a Perl or Ruby.

TEMPLATES=$KIT/build/package/interpreter

# build_dependencies COLUMN: the Debian (4) or Fedora (5) names, less what any package may take for granted.
build_dependencies() {
	data_lines "$KIT/build/deps/interpreters" | awk -v language="$INTERPRETER" -v column="$1" -v more="$(package_groups)" \
		'($1 == language || $1 == language "-pkg" || $1 == more || $2 == "dtrace" || $2 == "shim") && !seen[$column]++ { print $column }'
}

check_package_options() {
	local argument
	for argument in "${CONFIGURE_ARGS[@]}"; do
		[[ ! $argument =~ ^(-D|--)prefix(=|$) ]] || usage_error "a package has a prefix of its own, so leave out $argument"
		[[ ! $argument =~ $NO_PROBES_PATTERN ]] || usage_error "$argument turns the probes off"
	done
	check_fixes_options
}

plan_package() {
	local needs=(all "$FORMAT" xz) kit
	choose_release "$SPEC"
	load "lang/$INTERPRETER"
	check_package_options
	[[ -n ${PROBESMITH_BIN-} ]] || die 'the harness needs the probesmith command' "Run 'probesmith package'."
	load "package/recipe/$INTERPRETER"
	PACKAGER_ARGS=("${CONFIGURE_ARGS[@]}")
	if [[ -n $SOURCE_ONLY ]]; then
		needs=(patch tar flock xz "${SOURCE_TOOLS[@]}")
	else
		needs+=("$INTERPRETER" "$INTERPRETER-pkg")
		choose_dtrace
	fi
	check_dependencies "${needs[@]}" "$(source_decompressor)" || exit
	identify_source
	[[ -n $SOURCE_ONLY || -z $(package_groups) ]] || check_dependencies "$(package_groups)" ||
		die "packages of Ruby $MINOR have YJIT, which is written in Rust" 'To do without it, add: -- --disable-yjit'

	PACKAGE=$INTERPRETER$MINOR-probesmith
	kit=$("$PROBESMITH_BIN" --version)
	kit=${kit##* }
	FIELDS+=([PACKAGE]=$PACKAGE [INTERPRETER]=$INTERPRETER [LANGUAGE]=${INTERPRETER^} [RELEASE]=$RELEASE
		[KIT_VERSION]=$kit [VERSION]=$RELEASE+ps$kit [REVISION]=$REVISION)
	FIELDS+=([HOMEPAGE]=$HOMEPAGE [LICENSE]=$LICENSE [LICENSE_FILES]=$LICENSE_FILES
		[DEVELOPMENT_FILES]=${DEVELOPMENT_FILES[*]})
}

prepare_source() {
	[[ -n $SOURCE_ONLY ]] || stage dependencies
	[[ -n $SOURCE ]] || stage fetch
	choose_fixes
	if should_fetch_fixes; then
		stage fixes
		choose_fixes
	fi
	report_fixes
	report_age
	FIELDS[FIXES]="none of Debian's fixes"
	[[ -z $FIXES ]] || FIELDS[FIXES]="the fixes of Debian's $(fixes_title "$FIXES")"
	stage unpack
	stage series
}

# A name for one of the user's patches that quilt and rpm can both take.
local_patch_name() {
	printf '%02d-%s\n' "$1" "$(printf '%s' "${2##*/}" | tr -c 'A-Za-z0-9._+-' _)"
}

# What record_patches changes, as a patch.
export_patch_list() {
	local name patches=()
	[[ $INTERPRETER == perl ]] || return 0
	while read -r name; do patches+=("$EXPORT/$name"); done <"$EXPORT/series"
	cp patchlevel.h "$WORK/patchlevel.h"
	record_patches "${patches[@]}"
	{
		printf '%s\n' 'Description: List the applied patches in perl -V' 'Origin: vendor, probesmith' \
			'Forwarded: not-needed'
		sed -n -e '/^Author: /p' -e '/^Last-Update: /p' -- "$EXPORT/probesmith/$PROVIDERS_PATCH"
		echo
		gnu diff -u --label a/patchlevel.h --label b/patchlevel.h "$WORK/patchlevel.h" patchlevel.h || (($? == 1))
	} >"$EXPORT/patchlevel.patch"
	echo patchlevel.patch >>"$EXPORT/series"
}

# Debian's fixes, ours, then the user's. They are tried on a copy, since the tools want TREE pristine.
stage_series() {
	local patch count=0 EXPORT=$WORK/patches
	cp -al -- "$TREE" "$WORK/patched"
	cd -- "$WORK/patched" || exit
	export_fixes
	export_series probesmith/
	for patch in "${USER_PATCHES[@]}"; do
		count=$((count + 1))
		export_user_patch "$patch" "local/$(local_patch_name "$count" "$patch")"
	done
	export_patch_list
	remove_tree "$WORK/patched"
}

# One script, from the very files that `probesmith build` uses, so that the two cannot drift apart.
write_recipe() {
	local part
	cat <<-END
		#!/bin/bash
		# The steps that differ between Perl and Ruby, for $PACKAGE. Written by probesmith.
		set -euo pipefail
		PACKAGE=$PACKAGE INTERPRETER=$INTERPRETER MINOR=$MINOR
		PACKAGER_ARGS=(${CONFIGURE_ARGS[*]@Q})
	END
	for part in "lang/$INTERPRETER" lib/tapset package/recipe/{"$INTERPRETER",main}; do
		echo
		sed '/^# shellcheck shell/d' -- "$KIT/build/$part.sh"
	done
}

# add_files DIRECTORY: what both formats carry besides the source and the patches.
add_files() {
	write_recipe >"$1/recipe"
	chmod +x -- "$1/recipe"
	cat -- "$KIT/providers/$INTERPRETER/$INTERPRETER.stp.in" >"$1/tapset.stp.in"
	cat -- "$KIT/LICENSE" >"$1/LICENSE.probesmith"
	fill "$TEMPLATES/command.1" "$1/$PACKAGE.1"
}

# The stripped interpreter, as it will be installed, must pass `probesmith verify`.
stage_check() {
	extract_payload "$WORK/payload"
	STAGED=$(gnu find "$WORK/payload/usr" -maxdepth 2 -type d -name "$PACKAGE")
	stage_verify
}
