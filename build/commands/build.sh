# shellcheck shell=bash disable=SC2034
# probesmith build: plan a build, and run the stages that it still needs.

load lib/{options,source,archive,series,export,strip-level,deps,dtrace,debian,fixes,runner,tapset,staleness,plan} \
	stages/{dependencies,fetch,fixes,unpack,patch,compile,stage,cases,publish}

usage() {
	cat <<'END'
Usage: probesmith build SPEC [OPTIONS] [-- CONFIGURE-ARGS]

Build, verify and install a Perl or Ruby with probes, and with the fixes of Debian's package of it.
SPEC is perl, ruby, perl@5.36 or ruby@3.3.14.

  --source TARBALL|DIR  build this source, which is never modified
  --series MINOR        try that version's patches on a source whose own version has none
  --sha256 HEX          the tarball's hash; needed to download an unlisted release
  --patch FILE          apply this too, after ours (repeatable)
  --refresh             ask Debian's archive for newer fixes than those in the cache
  --no-fixes            leave out Debian's fixes, as --source does
  --require-fixes       stop if Debian's fixes cannot be had, instead of warning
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
	[[ -z $SERIES_MINOR ]] || stage cases
	stage publish
}

main() {
	local options=(--source --series --sha256 --patch --refresh --no-fixes --require-fixes --prefix --destdir --name
		--stock --static --dtrace --test --keep -j --jobs --)
	clean_environment
	parse_options "${options[*]}" "$@"
	check_fixes_options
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
	gather_inputs

	lock_build "${WORK##*/}"
	[[ -e $TARGET || ! -d $(dirname -- "$TARGET") ]] || (lock_prefix "$TARGET" && recover_target)
	require_own_target
	catch_interrupts
	choose_work
	if [[ -n $UP_TO_DATE ]]; then
		[[ -n $DESTDIR_OPTION ]] || register "$NAME" "$TARGET"
		remove_tree "$(beside "$TARGET" new)" "$(beside "$TARGET" old)"
		report_up_to_date
		return
	fi

	compute_keys
	report_fixes
	report_age
	run_stages
	if [[ -n $KEEP ]]; then remove_tree "$WORK/stage"; else remove_tree "$WORK"; fi
	say "$NAME is installed in $TARGET ($(clock "$SECONDS"))" ${KEEP:+"tree: $TREE"}
}
