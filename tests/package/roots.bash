# shellcheck shell=bash
# Throw-away roots of Debian 12, or of $ROOT_SUITE, and steps that a second run does not repeat.
# All is kept in $PACKAGES_DIR.

load ../../helpers/common

: "${PACKAGES_DIR:=$TOP_BUILDDIR/check-packages}"
export SHARED=$PACKAGES_DIR/shared
JOBS=${PACKAGES_JOBS:-$(nproc)}

# once STEP COMMAND...: unless an earlier run finished it. Its output goes to a log of that name.
once() {
	local log=$PACKAGES_DIR/logs/$1.log status
	[[ ! -e $PACKAGES_DIR/done/$1 ]] || return 0
	[[ ! -e $BATS_RUN_TMPDIR/failed-$1 ]] || fail "$1 has failed already"
	mkdir -p "$PACKAGES_DIR"/{done,logs} "$SHARED"
	# In the background, since a condition would turn errexit off.
	(
		trap - DEBUG ERR
		set -e
		time "${@:2}"
	) >"$log" 2>&1 </dev/null 3>&- &
	wait $! && status=0 || status=$?
	((status == 0)) || touch "$BATS_RUN_TMPDIR/failed-$1"
	((status == 0)) || fail "$1 failed; the end of $log:" "$(tail -n 30 "$log" | cut -c1-200)"
	touch "$PACKAGES_DIR/done/$1"
}

# shellcheck disable=SC2016 # For the inner shell.
make_base() {
	local mirror base=$PACKAGES_DIR/roots/base
	mirror=$(bash -c '. "$1/build/lib/debian.sh" && debian_mirror' - "$TOP_SRCDIR")
	rm -rf "$base"
	mkdir -p "${base%/*}"
	# A root reaches the mirror as this machine does, from its first download on.
	apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until >"$base.apt"
	mmdebstrap --variant=minbase --aptopt="$base.apt" "${ROOT_SUITE:-bookworm}" "$base" "$mirror"
	cp /etc/hosts "$base/etc"
	echo 'APT::Install-Recommends "false";' >"$base/etc/apt/apt.conf.d/no-recommends"
	echo force-unsafe-io >"$base/etc/dpkg/dpkg.cfg.d/unsafe-io"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$base/usr/sbin/policy-rc.d"
	as root base sh -ec 'useradd -m user; useradd -m other; apt-get update'
}

# fresh_root NAME: essential packages and apt, with the accounts "user" and "other".
fresh_root() {
	once base make_base
	rm -rf --one-file-system "$PACKAGES_DIR/roots/$1"
	cp -a "$PACKAGES_DIR/roots/base" "$PACKAGES_DIR/roots/$1"
}

# as USER ROOT COMMAND...
as() {
	"$TOP_SRCDIR/tests/package/enter" "$PACKAGES_DIR/roots/$2" "$1" "${@:3}"
}

# collect ROOT FOLDER NAME
collect() {
	rm -rf "${SHARED:?}/$3"
	cp -R "$PACKAGES_DIR/roots/$1/$2" "$SHARED/$3"
}

# apt_install ROOT PACKAGE...
apt_install() {
	as root "$1" apt-get install -qy "${@:2}"
}

# allow_sudo ROOT
allow_sudo() {
	apt_install "$1" sudo
	printf '%s\n' 'Defaults !fqdn, env_keep += "DEBIAN_FRONTEND http_proxy"' 'user ALL=NOPASSWD: ALL' \
		>"$PACKAGES_DIR/roots/$1/etc/sudoers.d/user"
}

# assert_traces ROOT LANGUAGE EXECUTABLE: the probes count a known number of calls, and so does the meter
# for a user who is not root.
assert_traces() {
	local program='sub counted {} counted() for 1 .. 4321' way report
	[[ $2 == perl ]] || program='def counted; end; 4321.times { counted }'
	for way in root:probes user:meter; do
		report=$(as "${way%:*}" "$1" probesmith calls --via "${way#*:}" --format json -- "$3" -e "$program" 2>&1) ||
			fail "$report" || return
		assert_equal "$(sed -n '/^{/,$p' <<<"$report" | jq '.functions[] | select(.name == "counted") | .calls')" 4321
	done
}

# The release tarball, in $SHARED/dist.
make_tarball() {
	rm -rf "$SHARED/dist"
	mkdir "$SHARED/dist"
	make -s -C "$TOP_BUILDDIR" dist
	cp "$TOP_BUILDDIR"/probesmith-*.tar.xz "$SHARED/dist"
}

# The kit's packages, in $SHARED/kit: built from its source package where there is only what that asks for.
make_kit_packages() {
	once tarball make_tarball
	rm -rf "$SHARED/kit"
	PROBESMITH_HOME=$PACKAGES_DIR/home "$PROBESMITH" package deb probesmith --source "$SHARED"/dist/* --source-only \
		--outdir "$SHARED/kit"
	fresh_root kit-builder
	as root kit-builder sh -ec 'apt-get build-dep -qy /shared/kit/*.dsc'
	OFFLINE=yes as user kit-builder sh -ec "dpkg-source -x /shared/kit/*.dsc kit; cd kit; dpkg-buildpackage -b -uc -J$JOBS"
	cp "$PACKAGES_DIR"/roots/kit-builder/home/user/*.deb "$SHARED/kit"
}

# root_with_kit NAME: a fresh root, and the kit's package with what it depends on.
root_with_kit() {
	once kit-packages make_kit_packages
	fresh_root "$1"
	as root "$1" sh -ec 'apt-get install -qy /shared/kit/probesmith_*.deb'
}

# The first build of each package keeps its objects, so that a later run is quick.
# shellcheck disable=SC2034
WITH_CCACHE=(env PATH=/usr/lib/ccache:/usr/bin:/usr/sbin CCACHE_DIR=/shared/ccache)

# add_ccache ROOT
add_ccache() {
	apt_install "$1" ccache
	as root "$1" install -d -o user /shared/ccache
}

# assert_builds_extension USER ROOT LANGUAGE EXECUTABLE
assert_builds_extension() {
	as "$1" "$2" sh -s "$4" <"$TOP_SRCDIR/build/package/interpreter/debian/tests/extension.$3"
}

# clone_into ROOT: the committed kit, as ~user/probesmith.
clone_into() {
	local home=$PACKAGES_DIR/roots/$1/home/user
	git clone --quiet "file://$TOP_SRCDIR" "$home/probesmith"
	chown -R --reference="$home" "$home/probesmith"
}
