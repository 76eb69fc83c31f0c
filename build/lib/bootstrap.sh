# shellcheck shell=bash
# From a checkout to _build/probesmith, for build/demo and build/check. Only they install packages.

BUILD_DIR=$KIT/_build
PROCESSORS=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

heading() {
	printf '\n== %s\n' "$1"
}

# missing_packages LIST...
missing_packages() {
	local list package installed
	# shellcheck disable=SC2016 # dpkg-query's own syntax.
	installed=$'\n'$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')$'\n'
	for list; do data_lines "$list"; done | sort -u | while read -r package; do
		[[ $installed == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
	done
}

# install_packages LIST...: fails if some are still missing.
install_packages() {
	local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
	if ! have dpkg-query || ! have apt-get; then
		say 'this is not Debian, so nothing was installed' "Debian's names are in: $*"
		return 0
	fi
	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]})) || return 0

	heading "Installing Debian packages: ${missing[*]}"
	if ((EUID != 0)); then
		if ! have sudo || ! sudo -v; then
			say 'installing them needs root' "As root: apt-get install ${missing[*]}"
			return 1
		fi
		apt=(sudo "${apt[@]}")
	fi
	# An unrelated repository that is down must not stop the install.
	"${apt[@]}" update || true
	quietly packages "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# quietly WHAT COMMAND...: show its output only if it fails.
quietly() {
	local log=$BUILD_DIR/$1.out
	mkdir -p -- "$BUILD_DIR"
	"${@:2}" >"$log" 2>&1 </dev/null && return
	tail -n 60 -- "$log" >&2
	say "$1 failed" "log: $log"
	return 1
}

# build_kit [CONFIGURE-ARGS...]: afterwards make itself keeps the generated files current. A folder that
# is configured already keeps its arguments, unless it lacks one of these.
build_kit() (
	local argument configured=yes
	heading 'Building the kit in _build/'
	unset CDPATH MAKEFLAGS MFLAGS
	cd -- "$KIT" || exit
	[[ -x configure && -f Makefile.in ]] || quietly autoreconf autoreconf --install
	mkdir -p _build
	cd _build || exit
	[[ -f Makefile ]] || configured=''
	for argument; do
		[[ -n $configured && $(./config.status --config) == *"$argument"* ]] || configured=''
	done
	[[ -n $configured ]] || quietly configure ../configure "$@"
	quietly make make "-j$PROCESSORS"
)
