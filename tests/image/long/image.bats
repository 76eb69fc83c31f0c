#!/usr/bin/env bats
# What is in the image, and that the tools of both of its formats read it.

load ../container

@test 'it reads as an OCI archive and as one that docker save wrote' {
	local archive=("$IMAGE"/out/*.oci.tar) name
	name=$(jq -r '.[0].RepoTags[0]' "$IMAGE/layout/manifest.json")
	assert_contains "$name" "localhost/$LANGUAGE_NAME-probesmith:"
	skopeo copy --quiet --insecure-policy "oci-archive:${archive[0]}:$name" dir:oci
	skopeo copy --quiet --insecure-policy "docker-archive:${archive[0]}:$name" dir:docker
	assert_equal "$(skopeo inspect dir:docker | jq -c .Env)" "$(skopeo inspect dir:oci | jq -c .Env)"
	assert_contains "$(skopeo inspect dir:oci | jq -r '.Labels[]')" "fixes of Debian's"
}

@test 'the interpreter is first on the PATH, in a login shell too' {
	local option
	for option in -c -lc; do
		run -0 --separate-stderr rootless bash "$option" "command -v $LANGUAGE_NAME"
		[[ $output == /usr/lib/$LANGUAGE_NAME*-probesmith/bin/$LANGUAGE_NAME ]]
	done
}

@test 'its probes fire' {
	run -0 bwrap "${MOUNTS[@]}" env -i "${ENVIRONMENT[@]}" sh -c "probesmith verify \$(command -v $LANGUAGE_NAME)"
	assert_contains "$output" 'fire when enabled alone'
}

@test 'dpkg finds its files whole, and nothing is left of the making' {
	run -0 bwrap "${MOUNTS[@]}" sh -c 'dpkg --audit && dpkg --verify'
	assert_equal "$output" ''
	assert_equal "$(ls -A "$ROOT/tmp")" ''
	assert_equal "$(find "$ROOT/usr/local" ! -type l \( ! -user root -o -perm -o=w \))" ''
}

@test 'an image that is derived from it can install a compiler, and build an extension' {
	cp -a "$ROOT" derived
	cp /etc/{hosts,resolv.conf} derived/etc
	# The image's own list of sources is what is tested; only the way out is this machine's.
	apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until >derived/etc/apt/apt.conf.d/way-out
	bwrap --bind derived / --proc /proc --dev /dev env -i "${ENVIRONMENT[@]}" ${http_proxy:+"http_proxy=$http_proxy"} \
		sh -ec "apt-get -qq update; apt-get -qq install --no-install-recommends gcc make </dev/null; sh -s $LANGUAGE_NAME" \
		<"$TOP_SRCDIR/build/package/interpreter/debian/tests/extension.$LANGUAGE_NAME"
}
