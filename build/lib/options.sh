# shellcheck shell=bash disable=SC2034
# The command line of `probesmith build`, which other commands take parts of.

SPEC='' SOURCE='' SHA256='' PREFIX_OPTION='' DESTDIR_OPTION='' NAME='' DTRACE_OPTION='' OUTDIR=''
STOCK='' STATIC='' TEST='' KEEP='' JOBS='' REVISION=1 REFRESH='' NO_FIXES='' SOURCE_ONLY=''
REQUIRE_FIXES='' SERIES_MINOR='' SUITE='' DEBS=''
USER_PATCHES=() CONFIGURE_ARGS=()

# set_option OPTION VALUE
set_option() {
	case $1 in
	--source)
		[[ -r $2 && (-f $2 || -d $2) ]] ||
			die "--source: cannot read '$2'" 'Give a tarball or a source directory.'
		SOURCE=$(absolute "$2")
		;;
	--patch)
		[[ -f $2 && -r $2 ]] || die "--patch: cannot read '$2'" 'Give a patch file.'
		USER_PATCHES+=("$(gnu realpath -s -- "$2")")
		;;
	--sha256)
		[[ $2 =~ ^[0-9a-fA-F]{64}$ ]] || usage_error "--sha256 takes 64 hexadecimal digits, not '$2'"
		SHA256=${2,,}
		;;
	--name)
		is_valid_name "$2" ||
			usage_error "--name takes up to 100 ASCII letters, digits and . _ - @, starting with a letter or digit"
		NAME=$2
		;;
	-j | --jobs)
		[[ $2 =~ ^[1-9][0-9]{0,3}$ ]] || usage_error "$1 takes a number from 1 to 9999, not '$2'"
		JOBS=$2
		;;
	--revision)
		[[ $2 =~ ^[1-9][0-9]{0,8}$ ]] || usage_error "--revision takes a number from 1 to 999999999, not '$2'"
		REVISION=$2
		;;
	--suite)
		[[ $2 =~ ^[a-z]{1,30}$ ]] || usage_error "--suite takes the name of a release of Debian, such as trixie, not '$2'"
		SUITE=$2
		;;
	--debs)
		[[ -d $2 && -r $2 ]] || die "--debs: cannot read the folder '$2'" "Give the --outdir of 'probesmith package deb'."
		DEBS=$(absolute "$2")
		;;
	--series)
		[[ $2 =~ ^[0-9]+\.[0-9]+$ ]] || usage_error "--series takes a minor version, such as 5.36 or 3.3, not '$2'"
		SERIES_MINOR=$2
		;;
	--prefix) PREFIX_OPTION=$(gnu realpath -ms -- "$2") ;;
	--destdir) DESTDIR_OPTION=$(absolute "$2") ;;
	--outdir) OUTDIR=$(absolute "$2") ;;
	--dtrace) DTRACE_OPTION=$2 ;;
	esac
}

# parse_options 'ALLOWED OPTIONS' ARGS...
parse_options() {
	local allowed=" $1 " argument
	shift
	for argument; do
		[[ $argument != *[$'\n\r']* ]] || usage_error 'an argument holds a line break'
	done
	while (($#)); do
		case $1 in
		--*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
		-j?*) set -- -j "${1#-j}" "${@:2}" ;;
		-h | --help) usage && exit ;;
		esac
		[[ $1 != -* || $allowed == *" $1 "* ]] || usage_error "unknown option '$1'"
		case $1 in
		--) CONFIGURE_ARGS=("${@:2}") && break ;;
		--stock) STOCK=yes ;;
		--static) STATIC=yes ;;
		--test) TEST=yes ;;
		--keep) KEEP=yes ;;
		--refresh) REFRESH=yes ;;
		--no-fixes) NO_FIXES=yes ;;
		--require-fixes) REQUIRE_FIXES=yes ;;
		--source-only) SOURCE_ONLY=yes ;;
		-*)
			[[ -n ${2-} ]] || usage_error "$1 needs a value"
			set_option "$1" "$2"
			shift
			;;
		*)
			[[ -z $SPEC ]] || usage_error "one SPEC is enough, but there are '$SPEC' and '$1'"
			SPEC=$1
			;;
		esac
		shift
	done
	[[ -n $SPEC ]] || usage_error 'which interpreter? Give a SPEC, such as perl or ruby@3.3'
	[[ -z $SERIES_MINOR || -n $SOURCE ]] || usage_error '--series is for the source of another version; give that with --source'
}
