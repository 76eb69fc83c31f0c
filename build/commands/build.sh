# shellcheck shell=bash disable=SC2034
# probesmith build: plan a build, and run the stages that it still needs.

load lib/options lib/source lib/archive lib/{series,export,strip-level} lib/deps lib/dtrace lib/debian \
	lib/runner lib/tapset stages/{dependencies,fetch,unpack,patch,compile,stage,publish}

usage() {
	cat <<'END'
Usage: probesmith build SPEC [OPTIONS] [-- CONFIGURE-ARGS]

Build, verify and install a Perl or Ruby with probes. SPEC is perl, ruby, perl@5.36 or ruby@3.3.8.

  --source TARBALL|DIR  build this source, which is never modified
  --sha256 HEX          the tarball's hash; needed to download an unlisted release
  --patch FILE          apply this too, after ours (repeatable)
  --prefix DIR          install here
  --destdir DIR         put the prefix under DIR, as for a package, and register no name
  --name NAME           the name for exec, prefix and remove (default: the SPEC)
  --stock               leave out our patches, for a baseline named SPEC-stock
  --static              link the interpreter's library into its executable
  --dtrace PROGRAM      the dtrace that builds the probes
  --test                install only if upstream's test suite passes
  --keep                keep the build tree
  -j N                  run N jobs at once (default: one for each processor)
END
	printf '\nSupported: %s\n' "$(supported_specs)"
}

check_configure_args() {
	local argument
	NO_PROBES=''
	for argument in "${CONFIGURE_ARGS[@]}"; do
		[[ ! $argument =~ ^(-D|--)prefix(=|$) ]] || usage_error "give the prefix with --prefix, before the --"
		[[ ! $argument =~ $NO_PROBES_PATTERN ]] || NO_PROBES=$argument
	done
	[[ -z $NO_PROBES || -n $STOCK ]] ||
		usage_error "$NO_PROBES turns the probes off, which only a --stock build may do"
}

# Set NAME; INSTALL_PREFIX, where the interpreter will run; and TARGET, where its files go.
choose_places() {
	local default=$INTERPRETER@$RELEASE${STOCK:+-stock} id registered=''
	if [[ -n $NAME ]] && parse_spec "${NAME%-[sS][tT][oO][cC][kK]}"; then
		[[ $(name_id "${NAME,,}") == "$(name_id "$default")" ]] ||
			usage_error "--name '$NAME' looks like the SPEC of another build; choose another name"
		NAME=''
	fi
	NAME=${NAME:-$default}
	id=$(name_id "$NAME")

	[[ -n $DESTDIR_OPTION ]] || registered=$(registered_prefix "$NAME") || true
	INSTALL_PREFIX=${PREFIX_OPTION:-${registered:+$(manifest_values "$registered" prefix)}}
	INSTALL_PREFIX=${INSTALL_PREFIX:-$INSTALLS_DIR/$id}
	TARGET=$(absolute "$DESTDIR_OPTION$INSTALL_PREFIX")
	[[ -z $registered || $registered == "$TARGET" ]] || ! is_installed "$registered" ||
		die "the name '$NAME' belongs to the build in '$registered'" \
			"Pass --name for this one, or first run 'probesmith remove $NAME'."
	[[ ! -d $SOURCE || $TARGET/ != "$SOURCE"/* ]] ||
		die "the prefix '$TARGET' is inside --source, which is never modified" 'Choose another --prefix.'

	use_work_folder "$id${DESTDIR_OPTION:++destdir}"
	STAGED=$WORK/stage$INSTALL_PREFIX
}

check_places() {
	require_buildable_path 'the prefix' "$INSTALL_PREFIX" 'Choose another --prefix or PROBESMITH_HOME.'
	require_buildable_path 'the path of dtrace' "$DTRACE" 'Link to it from another folder.'
	[[ $TARGET/ != "$TREES_DIR"/* && $TREES_DIR/ != "$TARGET"/* && $TARGET != / ]] ||
		die "the prefix '$TARGET' overlaps the build trees" 'Choose another --prefix.'
	require_creatable "$(dirname -- "$TARGET")" \
		'An install is completed beside its prefix; choose a --prefix in a folder that you can write.'
}

# What goes into the tree besides the source, as manifest lines.
build_inputs() {
	local name file variable
	for name in "${SERIES[@]}"; do
		[[ $name == "$PROVIDERS_PATCH" ]] || patch_parts "$name" | while IFS= read -r file; do
			echo "patch $(sha256 <"$(patches_dir)/$file") $file"
		done
	done
	for file in "${USER_PATCHES[@]}"; do echo "patch $(sha256 <"$file") ${file##*/}"; done
	[[ -n $STOCK ]] || provider_files | while read -r file _; do
		echo "provider $(sha256 <"$KIT/providers/$file") $file"
	done
	for variable in CC CFLAGS CPPFLAGS LDFLAGS; do
		[[ -z ${!variable-} ]] || echo "environment $variable=${!variable//$'\n'/ }"
	done
}

# TREE_KEY stands for all that decides what is compiled, INSTALL_KEY for what is installed.
compute_keys() {
	local series=''
	[[ -n $STOCK ]] || series=$(series_patches)
	mapfile -t SERIES < <(printf '%s' "$series")
	TAPSET=''
	[[ -n $STOCK ]] || TAPSET=$KIT/providers/$INTERPRETER/$INTERPRETER.stp.in
	set_configure_command
	TREE_KEY=$({
		printf '%s\n' "$INTERPRETER $RELEASE $SOURCE_SHA256" "${CONFIGURE[@]}"
		build_inputs
	} | sha256)
	INSTALL_KEY=$({ echo "$TREE_KEY" && { [[ ! -f $TAPSET ]] || cat -- "$TAPSET"; }; } | sha256)
}

# is_done STAGE
is_done() {
	[[ -f $WORK/done.$1 && $(<"$WORK/done.$1") == "$TREE_KEY" && -d $TREE && ! -e $WORK/untrusted ]]
}

mark_done() {
	echo "$TREE_KEY" >"$WORK/done.$1"
}

# resumable STAGE: run it unless an earlier run finished it.
resumable() {
	is_done "$1" || stage "$1" mark_done "$1"
}

is_up_to_date() {
	is_installed "$TARGET" && [[ $(manifest_values "$TARGET" key) == "$INSTALL_KEY" ]] &&
		[[ -z $TEST || $(manifest_values "$TARGET" tested) == yes ]] &&
		{ [[ -z $KEEP ]] || is_done compile; } && is_complete "$TARGET"
}

run_stages() {
	start_log
	# A half-run configure script leaves answers behind, so only a configured tree is resumed.
	if ! is_done configure; then
		empty_work_folder
		stage dependencies
		[[ -n $SOURCE ]] || stage fetch
		stage unpack
		stage patch
	fi
	resumable configure
	resumable compile
	[[ -z $TEST ]] || resumable test
	stage stage
	[[ -n $STOCK ]] || stage verify
	stage publish
}

main() {
	clean_environment
	parse_options '--source --sha256 --patch --prefix --destdir --name --stock --static --dtrace --test --keep -j --jobs --' "$@"
	choose_release "$SPEC"
	load "lang/$INTERPRETER"
	check_configure_args
	JOBS=${JOBS:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}
	[[ -n $STOCK || -n ${PROBESMITH_BIN-} ]] ||
		die "the harness needs the probesmith command to verify a build" "Run 'probesmith build'."

	choose_dtrace "$DTRACE_OPTION"
	check_dependencies all "$INTERPRETER" "$(source_decompressor)" || exit
	identify_source
	choose_places
	check_places
	compute_keys

	lock_build "${WORK##*/}"
	[[ -e $TARGET || ! -d $(dirname -- "$TARGET") ]] || (lock_prefix "$TARGET" && recover_target)
	require_own_target
	if is_up_to_date; then
		[[ -n $DESTDIR_OPTION ]] || register "$NAME" "$TARGET"
		remove_tree "$(beside "$TARGET" new)" "$(beside "$TARGET" old)"
		say "$NAME is up to date in $TARGET"
		return
	fi

	catch_interrupts
	run_stages
	if [[ -n $KEEP ]]; then remove_tree "$WORK/stage"; else remove_tree "$WORK"; fi
	say "$NAME is installed in $TARGET ($(clock "$SECONDS"))" ${KEEP:+"tree: $TREE"}
}
