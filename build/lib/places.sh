# shellcheck shell=bash disable=SC2034
# Where builds, downloads and logs live.

# xdg_home VALUE DEFAULT: the specification says to ignore a relative value.
xdg_home() {
	if [[ $1 == /* ]]; then
		absolute "$1/probesmith"
	else
		[[ -n ${HOME-} ]] || die 'HOME is not set; set it, or PROBESMITH_HOME'
		absolute "$HOME/$2/probesmith"
	fi
}

if [[ -n ${PROBESMITH_HOME-} ]]; then
	DATA_HOME=$(absolute "$PROBESMITH_HOME")
	CACHE_HOME=$DATA_HOME
	STATE_HOME=$DATA_HOME
else
	DATA_HOME=$(xdg_home "${XDG_DATA_HOME-}" .local/share)
	CACHE_HOME=$(xdg_home "${XDG_CACHE_HOME-}" .cache)
	STATE_HOME=$(xdg_home "${XDG_STATE_HOME-}" .local/state)
fi

INSTALLS_DIR=$DATA_HOME/installs
NAMES_DIR=$DATA_HOME/names
DOWNLOADS_DIR=$CACHE_HOME/downloads
LOCKS_DIR=$STATE_HOME/locks
LOGS_DIR=$STATE_HOME/logs

# Upstream's makefiles pass paths through the shell, the linker and Perl strings without quoting.
is_buildable_path() {
	local LC_ALL=C
	[[ $1 != *[[:space:][:cntrl:]\!\"\#\$%\&\'\(\)*,:\;\<=\>?@\[\\\]^\`\{\|\}]* ]]
}

# Perl's MakeMaker also garbles a build directory that is not ASCII.
is_buildable_tree() {
	local LC_ALL=C
	is_buildable_path "$1" && [[ $1 != *[![:print:]]* ]]
}

# In a shared temporary folder, someone else could have taken the name first.
require_own_trees() {
	[[ $TREES_DIR == "$CACHE_HOME/trees" || (! -L $TREES_DIR && (! -e $TREES_DIR || -O $TREES_DIR)) ]] ||
		die "'$TREES_DIR' belongs to someone else" 'Set TMPDIR to a folder of your own.'
}

make_trees_dir() {
	[[ $TREES_DIR == "$CACHE_HOME/trees" ]] || (umask 077 && mkdir -p -- "$TREES_DIR")
	require_own_trees
}

TREES_DIR=$CACHE_HOME/trees
if ! is_buildable_tree "$TREES_DIR"; then
	TREES_DIR=/var/tmp
	[[ ${TMPDIR-} != /* ]] || ! is_buildable_tree "$TMPDIR" || TREES_DIR=${TMPDIR%/}
	TREES_DIR+=/probesmith-$EUID-$(sha256 <<<"$CACHE_HOME" | cut -c1-12)
	require_own_trees
fi

# require_buildable_path WHAT PATH REMEDY
require_buildable_path() {
	is_buildable_path "$2" ||
		die "$1 '$2' has a space or a special character, which upstream's build cannot take" \
			"Besides letters and digits, only / . _ - + and ~ are safe. $3"
}

# require_creatable DIRECTORY REMEDY: it exists and is writable, or can be made.
require_creatable() {
	local existing=$1
	until [[ -e $existing ]]; do existing=$(dirname -- "$existing"); done
	[[ -d $existing ]] || die "'$existing' is not a directory" "$2"
	[[ -w $existing ]] || die "cannot write in '$existing'" "$2"
}
