# shellcheck shell=bash disable=SC2153
# Stage: make WORK/root.tar an OCI image, and put that in PRODUCTS as one file.

# A tag may have no plus sign.
image_tag() {
	echo "${VERSION//[^A-Za-z0-9._]/-}-$SUITE"
}

# Under localhost, no engine takes it for an image of some registry's.
image_name() {
	echo "localhost/$INTERPRETER-probesmith:$(image_tag)"
}

archive_name() {
	echo "${PACKAGE}_${VERSION}_${SUITE}_$ARCHITECTURE.oci.tar"
}

stage_archive() {
	local layout=$WORK/layout date image fixes
	local path=/usr/lib/$PACKAGE/bin:/usr/local/lib/$PACKAGE/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	date=$(package_date +%FT%TZ)
	image=layout:$(image_tag)
	fixes=$(dpkg-deb --field "${DEB_FILES[0]}" Description | sed 1d | tr -s ' \n' ' ')
	cd -- "$WORK" || exit
	run umoci init --layout layout
	run umoci new --image "$image"
	run umoci raw add-layer --image "$image" --history.created "$date" \
		--history.created_by "probesmith package image $INTERPRETER@$RELEASE" root.tar
	run umoci config --image "$image" --no-history --created "$date" --author "${FIELDS[MAINTAINER]}" \
		--config.env "PATH=$path" --config.env LANG=C.UTF-8 --config.cmd bash \
		--config.label "org.opencontainers.image.title=$PACKAGE" \
		--config.label "org.opencontainers.image.version=$VERSION" \
		--config.label "org.opencontainers.image.description=${fixes:1:-1}"
	run umoci gc --layout layout
	run /usr/bin/perl "$KIT/build/package/image/name-image.pl" "$layout" "$(image_name)"
	mkdir -p -- "$PRODUCTS"
	gnu tar -C "$layout" --sort=name "--mtime=@$SOURCE_DATE_EPOCH" --owner=0 --group=0 --numeric-owner --mode=go=rX \
		-cf "$PRODUCTS/$(archive_name)" oci-layout index.json manifest.json blobs
}
