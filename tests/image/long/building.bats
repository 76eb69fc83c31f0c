#!/usr/bin/env bats
# One run from a source to an image, with the harness's tiny stand-in for Perl.

# Those helpers load each other from one folder up.
BATS_TEST_DIRNAME=${BATS_TEST_DIRNAME%/*} load ../package/packaging

@test 'without --debs the packages are built, and delivered beside the image' {
	[[ $SPEC == perl* ]] || skip 'only for Perl'
	unset PROBESMITH_DEBIAN_MIRROR TMPDIR
	mkdir "$KIT/examples"
	run -0 --separate-stderr probesmith package image perl --revision 3 --outdir out
	assert_contains "$output" /out/perl5.40-probesmith{,-dev}_5.40.1+ps -3.dsc .oci.tar
	assert_contains "$(skopeo inspect oci-archive:"$(echo out/*.oci.tar)" | jq -r '.Labels[]')" "the fixes of Debian's perl"
}
