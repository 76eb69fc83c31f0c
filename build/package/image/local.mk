nobase_dist_pkgdata_SCRIPTS += build/package/image/forget-machine build/package/image/set-path
nobase_dist_pkgdata_DATA += \
	build/package/image.sh \
	build/package/image/archive.sh \
	build/package/image/contents.sh \
	build/package/image/name-image.pl \
	build/package/image/root.sh
