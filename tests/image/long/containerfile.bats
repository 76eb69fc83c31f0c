#!/usr/bin/env bats
# The Containerfile, under Buildah. It builds the kit and the interpreter again, so it runs only when asked for.
# shellcheck disable=SC2034 # container.bash reads these variables.

load ../container

buildah() {
	command buildah --root "$BATS_TEST_TMPDIR/storage" --runroot "$BATS_TEST_TMPDIR/run" --storage-driver vfs "$@"
}

# No registry is asked: the base is made from this machine's mirror.
# shellcheck disable=SC2016 # For the inner shell.
make_base() {
	local container
	apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until >apt.conf
	mmdebstrap --mode=unshare --variant=minbase --aptopt=apt.conf bookworm base.tar \
		"$(bash -c '. "$1/build/lib/debian.sh" && debian_mirror' - "$TOP_SRCDIR")"
	container=$(buildah from scratch)
	buildah add --quiet "$container" base.tar /
	buildah commit --quiet --rm "$container" localhost/base
}

@test 'it makes an image in which the tracer works' {
	local package=("$ROOT"/usr/lib/*-probesmith) container
	need_program buildah
	[[ ${package[0]} =~ ([0-9]+\.[0-9]+)-probesmith$ ]]
	local minor=${BASH_REMATCH[1]}
	make_base
	buildah build --isolation chroot --pull-never --tag localhost/built --build-arg BASE=localhost/base \
		--build-arg "INTERPRETER=$LANGUAGE_NAME" --build-arg "MINOR=$minor" "$TOP_SRCDIR" >"$IMAGE/containerfile.log" 2>&1 ||
		fail "$(tail -n 30 "$IMAGE/containerfile.log")"

	container=$(buildah from --pull-never localhost/built)
	MOUNTS[1]=$(buildah mount "$container")
	mapfile -t ENVIRONMENT < <(buildah inspect --type image localhost/built | jq -r '.OCIv1.config.Env[]')
	assert_starts_service rootful probesmith
	run -0 rootful bash -lc "command -v $LANGUAGE_NAME"
	assert_contains "$output" "-probesmith/bin/$LANGUAGE_NAME"
	buildah rm "$container"
}
