# shellcheck shell=bash
# Roots of $ROOT_SUITE that are kept between runs, each with a checkout of this source tree.

load ../../package/roots

# kept_root NAME: made once, and brought up to date with its suite at each run.
kept_root() {
	once "root-$1" fresh_root "$1"
	logged "upgrade-$1" as root "$1" sh -ec 'apt-get update; apt-get -qy dist-upgrade'
}

# logged STEP COMMAND...: as once, but at every run.
logged() {
	rm -f "$PACKAGES_DIR/done/$1"
	once "$@"
}

log_of() {
	cat "$PACKAGES_DIR/logs/$1.log"
}

# check_out ROOT HOME: the tracked files as they are now, in HOME/probesmith. What an earlier run
# built there stays.
check_out() {
	local copy=$PACKAGES_DIR/roots/$1$2/probesmith commit git
	git=(git -C "$copy" --git-dir=.git --work-tree=.)
	commit=$(git -C "$TOP_SRCDIR" -c user.name=test -c user.email=test@localhost stash create)
	[[ -d $copy ]] || git init --quiet "$copy"
	"${git[@]}" fetch --quiet "$TOP_SRCDIR" "${commit:-HEAD}"
	"${git[@]}" reset --quiet --hard FETCH_HEAD
	chown -R --reference="${copy%/*}" "$copy"
}

# "${SHARING[@]}" COMMAND...: the roots "demo" and "check" each build both interpreters, from their own packages.
# They do so at one path and with one cache, so that the second compiles only what differs.
# shellcheck disable=SC2034
SHARING=("${WITH_CCACHE[@]}" CCACHE_UMASK=0 PROBESMITH_HOME=/srv/builds)

# sharing_root NAME OWNER
sharing_root() {
	kept_root "$1"
	once "ccache-$1" add_ccache "$1"
	as root "$1" install -d -o "$2" /srv/builds
}

# packages_in LIST...: the packages that these files of build/deps name.
packages_in() {
	(cd "$TOP_SRCDIR/build/deps" && sed 's/#.*//' "$@" | xargs)
}

# build_kit: in the root "kit", which has no more than build/deps/kit and what runs the examples.
build_kit() {
	local packages
	read -ra packages <<<"$(packages_in kit demo) bats procps"
	kept_root kit
	logged kit-packages apt_install kit "${packages[@]}"
	check_out kit /root
	logged kit as root kit sh -ec "cd probesmith; [ -x configure ] || autoreconf --install
		mkdir -p _build; cd _build; [ -f Makefile ] || ../configure --enable-werror; make -k -j$JOBS"
}
