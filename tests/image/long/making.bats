#!/usr/bin/env bats
# Other ways to make an image, from the same packages. They are the same for either language, so only Perl's run.
# shellcheck disable=SC2034 # container.bash reads these variables.

load ../container

MAKE=("$TOP_BUILDDIR/probesmith-static" package image "$SPEC" --debs "$IMAGE/out" --suite trixie --outdir)

export SOURCE_DATE_EPOCH=1750000000

# Debian 12's bats cannot skip a whole file.
only_for_perl() {
	[[ $LANGUAGE_NAME == perl ]] || skip 'only for Perl'
}

# shellcheck disable=SC2016 # For the inner shells.
mirror_of() {
	bash -c '. "$1/build/lib/debian.sh" && suite_mirror "$2"' - "$TOP_SRCDIR" "$1"
}

# as_builder COMMAND...: as an ordinary user who has an account and subordinate ids, in a copy of /etc.
# shellcheck disable=SC2016
as_builder() {
	cp -a /etc etc
	echo "builder:x:$ORDINARY_ID:$ORDINARY_ID::/nonexistent:/bin/sh" >>etc/passwd
	echo builder:3000000:65536 | tee etc/subuid >etc/subgid
	unshare --mount sh -c 'mount --bind etc /etc && exec "$@"' - "${AS_USER[@]}" "$@"
}

@test 'an ordinary user behind a private mirror and proxy makes an image of Debian 13 that names neither' {
	only_for_perl
	perl "$TOP_SRCDIR/tests/image/proxy.pl" "$(mirror_of trixie)" "$(mirror_of trixie-security)" >port 3>&- &
	PID=$!
	wait_until test -s port
	echo "Acquire::http::Proxy::mirror.invalid \"http://me:sesame@127.0.0.1:$(<port)\";" >apt.conf
	as_builder env "APT_CONFIG=$PWD/apt.conf" PROBESMITH_DEBIAN_MIRROR=http://mirror.invalid/debian \
		"PROBESMITH_HOME=$PWD/user-home" "${MAKE[@]}" 'by user é'
	refute_contains "$(cat user-home/logs/*)" sesame
	teardown
	cat 'by user é'/*.oci.tar | sha256sum >"$IMAGE/by-user"

	mkdir layout
	tar -C layout -xf 'by user é'/*.oci.tar
	umoci unpack --image "layout:$(umoci list --layout layout)" bundle
	run -1 grep -rlE 'mirror\.invalid|me:sesame' bundle/rootfs/{etc,root,var}
	MOUNTS[1]=$PWD/bundle/rootfs
	assert_contains "$(rootful cat /etc/os-release /etc/apt/sources.list)" 'Linux 13' 'trixie-security main'
	assert_starts_service rootful probesmith
}

@test 'root makes that same image from the mirror itself, byte for byte' {
	only_for_perl
	PROBESMITH_HOME=$PWD/home "${MAKE[@]}" out
	assert_equal "$(cat out/*.oci.tar | sha256sum)" "$(<"$IMAGE/by-user")"
}

@test 'an ordinary user with no subordinate ids is told what to set up' {
	only_for_perl
	run -1 as_user env "PROBESMITH_HOME=$PWD/home" "$PROBESMITH" package image "$SPEC" --debs "$IMAGE/out" --outdir out
	assert_contains "$output" 'the mirror stage failed' /etc/subuid
}

@test 'an interrupted run leaves no image, no root and no mount' {
	local status
	only_for_perl
	mkdir tmp
	TMPDIR=$PWD/tmp PROBESMITH_HOME=$PWD/home "$PROBESMITH" package image "$SPEC" --debs "$IMAGE/out" --outdir out \
		2>messages 3>&- &
	PID=$!
	wait_until grep -qrs 'installing essential' home/logs
	kill -TERM "$PID"
	wait "$PID" && status=0 || status=$?
	assert_equal "$status" 143
	assert_contains "$(<messages)" 'No image was made'
	assert_equal "$(ls -A tmp)" ''
	refute_contains "$(</proc/self/mounts)" "$PWD"
	[[ ! -e out ]]
}
