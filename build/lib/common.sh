# shellcheck shell=bash
# Messages and small helpers that the whole harness uses.

# load PART...: read build/PART.sh.
load() {
	local part
	for part; do
		# shellcheck source=/dev/null
		. "$KIT/build/$part.sh"
	done
}

# Copy standard input, leaving out what a terminal would obey.
printable() {
	LC_ALL=C tr '\000-\010\013-\037\177' '?'
}

# say LINE [DETAIL...]: a message on standard error, with its details indented.
say() {
	{
		printf 'probesmith: %s\n' "$1"
		(($# == 1)) || printf '%s\n' "${@:2}" | sed 's/^/  /'
	} | printable >&2
}

die() {
	say "$@"
	exit 1
}

usage_error() {
	say "$1" "See 'probesmith ${SUBCOMMAND:+$SUBCOMMAND }--help'."
	exit 2
}

have() {
	command -v -- "$1" >/dev/null
}

# The GNU version of a tool, which other systems install with a leading g.
gnu() {
	if [[ $OSTYPE != linux* ]] && have "g$1"; then "g$1" "${@:2}"; else "$@"; fi
}

# The SHA-256 of standard input.
sha256() {
	local sum
	sum=$(gnu sha256sum) || return
	printf '%s\n' "${sum%% *}"
}

# An absolute path with no symbolic link in it. It need not exist.
absolute() {
	gnu realpath -m -- "$1"
}

# The lines of a data file, without comments, blank lines or carriage returns.
data_lines() {
	LC_ALL=C sed -e $'1s/^\xef\xbb\xbf//' -e 's/^[[:space:]]*//' -e '/^#/d' \
		-e 's/[[:space:]]\{1,\}#.*//' -e 's/[[:space:]]*$//' -e '/^$/d' -e "\$a\\" -- "$1"
}

# Delete directories, also those with read-only folders inside.
remove_tree() {
	local tree
	for tree; do
		rm -rf -- "$tree" 2>/dev/null || { chmod -R u+rwX -- "$tree" && rm -rf -- "$tree"; }
	done
}

# lock FD WHAT: wait for an exclusive lock. It ends with the last process that holds the descriptor,
# so not even SIGKILL leaves a stale one.
lock() {
	flock -n "$1" && return
	say "waiting for another probesmith to finish with $2"
	flock "$1"
}

# has_capability SET BIT: SET is Eff or Bnd. Outside Linux, root has them all.
has_capability() {
	local capabilities
	if [[ -r /proc/self/status ]]; then
		capabilities=$(awk -v set="Cap$1:" '$1 == set { print $2 }' /proc/self/status)
		((16#${capabilities:-0} >> $2 & 1))
	else
		[[ $1 == Bnd ]] || ((EUID == 0))
	fi
}

# Whether this process may set uprobes, which takes CAP_SYS_ADMIN.
may_trace() {
	has_capability Eff 21
}

# Drop the variables that would change what a build makes, or where it installs.
clean_environment() {
	unset "${!PERL@}" "${!RUBY@}" "${!GEM@}" "${!BUNDLE@}" "${!HARNESS_@}" "${!QUILT_@}" \
		CDPATH BASH_ENV ENV POSIXLY_CORRECT CONFIG_SITE DESTDIR PREFIX TESTS \
		MAKE MAKEFLAGS GNUMAKEFLAGS MFLAGS MAKELEVEL MAKEFILES MAKEOVERRIDES \
		PATCH_GET VERSION_CONTROL PATCH_VERSION_CONTROL TAR_OPTIONS TAPE \
		GZIP BZIP BZIP2 XZ_OPT GREP_OPTIONS LANGUAGE
	export LC_ALL=C
}
