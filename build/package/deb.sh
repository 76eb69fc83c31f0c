# shellcheck shell=bash disable=SC2034,SC2153
# The Debian format: a debian/ folder in TREE, and dpkg-buildpackage.

SOURCE_TOOLS=(dpkg-buildpackage)

# A template's name may start with "package", or end in the one language that it is for.
write_debian_folder() {
	local template name
	gnu find "$TEMPLATES/debian" -type f -printf '%P\n' | while read -r template; do
		name=${template%".${INTERPRETER-}"}
		[[ $name == *.perl || $name == *.ruby ]] ||
			fill "$TEMPLATES/debian/$template" "$TREE/debian/${name/#package/$PACKAGE}"
	done
}

stage_describe() {
	[[ ! -e $TREE/debian ]] ||
		die 'the source has a debian folder already' "Use a release; to rebuild Debian's package, see packaging-debian.md."
	write_tarball "$WORK/${PACKAGE}_${FIELDS[VERSION]}.orig"
	FIELDS[DATE]=$(package_date -R)
	FIELDS[DEPENDENCIES]=$(build_dependencies 4 | sort | sed 's/.*/ &,/')
	FIELDS[BSD_LICENSE]=$(sed -n '/^Redistribution/,/SUCH DAMAGE/{ s/^$/./; s/^/ /p; }' "$KIT/LICENSE")
	write_debian_folder
	add_files "$TREE/debian"
	[[ ! -d $WORK/patches ]] || cp -R -- "$WORK/patches" "$TREE/debian"
	[[ ! -f $WORK/debian/copyright ]] || cp -- "$WORK/debian/copyright" "$TREE/debian/copyright-by-file"
}

stage_package() {
	local options=(--no-sign -sa "--jobs-try=$JOBS") changes missing
	cd -- "$TREE" || exit
	if [[ -n $SOURCE_ONLY ]]; then
		options+=(--build=source --no-pre-clean --no-check-builddeps)
	elif ! missing=$(dpkg-checkbuilddeps 2>&1); then
		die "missing: ${missing##*dependencies: }" 'Install them with apt-get.'
	fi
	run dpkg-buildpackage "${options[@]}"
	cd -- "$WORK" || exit
	changes=("$PACKAGE"_*.changes)
	mkdir -- "$PRODUCTS"
	sed -n '/^Files:/,/^[^ ]/s/^ .* //p' "${changes[@]}" | xargs mv -t "$PRODUCTS" -- "${changes[@]}"
}

# extract_payload DIRECTORY
extract_payload() {
	dpkg-deb --extract "$PRODUCTS/$PACKAGE"_*.deb "$1"
}
