# shellcheck shell=bash disable=SC2034,SC2153
# What goes into an image besides Debian, and which of Debian's packages that needs.

# find_debs FOLDER: set VERSION, the newest there of this release, and DEB_FILES.
find_debs() {
	local file version
	VERSION=''
	for file in "$1/${PACKAGE}_$RELEASE"+ps*"_$ARCHITECTURE.deb"; do
		[[ -e $file ]] || continue
		version=${file%_*} version=${version##*_}
		! dpkg --compare-versions "$version" gt "$VERSION" || VERSION=$version
	done
	[[ -n $VERSION ]] ||
		die "'$1' has no .deb of $PACKAGE $RELEASE for $ARCHITECTURE" \
			"Make one with 'probesmith package deb $SPEC', or ask for the release that is there."
	DEB_FILES=("$1/$PACKAGE"{,-dev}"_${VERSION}_$ARCHITECTURE.deb")
	for file in "${DEB_FILES[@]}"; do
		[[ -e $file ]] || die "'$file' is missing" 'Put it there, since an image has the headers too.'
		dpkg-deb --contents "$file" &>/dev/null || die "'$file' is damaged, or is no .deb" 'Copy it or build it again.'
	done
}

# The libraries that this probesmith is linked with, as a Depends field. The tool wants a source package.
tracer_dependencies() (
	mkdir -p -- "$WORK/shlibdeps/debian"
	cd -- "$WORK/shlibdeps" || exit
	: >debian/control
	dpkg-shlibdeps --warnings=0 -O "-e$PROBESMITH_BIN" | sed 's/^shlibs:Depends=//' ||
		die 'this probesmith is linked with a library that no Debian package has' \
			"Make the image with the probesmith-static of 'make static'."
)

# The names of all that Debian has to supply, with commas between them.
needed_packages() {
	local file
	{
		echo ca-certificates, netbase
		for file in "${DEB_FILES[@]}"; do dpkg-deb --field "$file" Depends; done
		tracer_dependencies
	} | tr , '\n' | awk -v own="$PACKAGE" 'NF && $1 != own && !seen[$1]++ { print $1 }' | paste -sd,
}

# write_additions TAR: the .debs, in /tmp until they are installed, and the tracer with the kit's data.
write_additions() {
	local top=$WORK/additions kit=/usr/local/lib/probesmith
	mkdir -p -- "$top"{/tmp/debs,/usr/local/bin,"$kit"}
	cp -- "${DEB_FILES[@]}" "$top/tmp/debs"
	cp -- "$KIT/build/package/image/set-path" "$top/tmp/debs"
	cp -R -- "$KIT"/{LICENSE,build,examples,patches,providers} "$top$kit"
	strip -o "$top$kit/probesmith" -- "$PROBESMITH_BIN"
	# This is how the command finds data that are not where it was configured to look.
	echo "$kit" >"$top$kit/probesmith-uninstalled"
	ln -s -- "$kit/probesmith" "$top/usr/local/bin"
	gnu tar -C "$top" --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX -cf "$1" \
		tmp/debs usr/local/bin/probesmith "${kit#/}"
}
