#!/usr/bin/env bats
# Exporting our changes for someone else's build.

load fixture

add_provider_file() {
	echo 'int added;' >"$KIT/providers/perl/added.c"
	echo 'perl/added.c new/added.c' >>"$KIT/providers/perl/files"
	tar -xf "$TARBALL"
	chmod -R u+w perl-5.40.1
}

assert_patched() {
	assert_contains "$(cat perl-5.40.1/greeting.h)" '"patched"'
	cmp perl-5.40.1/perldtrace.d "$KIT/providers/perl/perldtrace.d"
	cmp perl-5.40.1/new/added.c "$KIT/providers/perl/added.c"
}

@test 'the stream alone turns the source into the one that we build' {
	add_provider_file
	probesmith patches perl >stream
	patch -d perl-5.40.1 -p1 -F0 <stream
	assert_patched
	assert_nothing_installed
}

@test 'the series can be pushed and popped by quilt' {
	need_program quilt
	add_provider_file
	cp -R perl-5.40.1 original
	probesmith patches perl --outdir 'new folder/patches'
	assert_equal "$(xargs <'new folder/patches/series')" 'greeting.patch providers.patch'
	mv 'new folder/patches' patches
	(cd perl-5.40.1 && QUILT_PATCHES=../patches quilt --quiltrc - push -a --fuzz=0)
	assert_patched
	(cd perl-5.40.1 && QUILT_PATCHES=../patches quilt --quiltrc - pop -a)
	diff -r -x .pc -x new original perl-5.40.1
}

@test 'a folder in use is not written to, and a failure leaves none' {
	mkdir used
	touch used/theirs
	run -1 probesmith patches perl --outdir used
	assert_contains "$output" 'not an empty directory'
	assert_equal "$(ls -A used)" theirs

	greeting_patch "$KIT/patches/perl/greeting.patch" other patched
	run -1 probesmith patches perl --outdir new
	assert_contains "$output" 'Hunk #1 FAILED'
	[[ ! -e new ]]
}
