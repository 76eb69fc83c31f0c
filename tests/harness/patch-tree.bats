#!/usr/bin/env bats
# Turning edited trees back into patches, with two versions of the tiny Perl.

load fixture

# shellcheck disable=SC2034
FIXTURE_EXTRAS=add_calls

# The older version indents with tabs, begins its function differently, and has no jump().
add_calls() {
	if [[ $1 == *5.42* ]]; then
		printf '%s\n' 'call(void)' '{' '    fresh();' '    check();' '    push();' '    run();' '    pop();'
	else
		printf '%s\n' '/* old */' 'call(void)' '{' $'\tstale();' $'\tcheck();' $'\tpush();' $'\trun();' $'\tpop();'
	fi >"$1/calls.c"
	printf '%s\n' '}' '' '/* 1 */' '/* 2 */' '/* 3 */' '/* 4 */' '/* 5 */' >>"$1/calls.c"
	[[ $1 != *5.42* ]] || printf '%s\n' 'jump(void)' '{' '    leap();' '}' >>"$1/calls.c"
}

setup() {
	need_program git
	setup_fixture
	export GIT_CONFIG_GLOBAL=$HERE/gitconfig GIT_CONFIG_NOSYSTEM=1
	git config --global user.name Tester
	git config --global user.email tester@example.org
	make_tarball "$PROBESMITH_HOME/downloads/perl-5.42.0.tar.xz" perl 5.42.0
	echo "upstream perl 5.42.0 perl-5.42.0.tar.xz $(sum_of "$PROBESMITH_HOME/downloads/perl-5.42.0.tar.xz")" \
		>>"$KIT/build/versions"
	PATCHES=$KIT/patches/perl
	sed -i '1a Last-Update: 2001-01-01' "$PATCHES/greeting.patch"
	patch_tree open perl 'my trees'
}

patch_tree() {
	"$KIT/build/patch-tree" "$@"
}

# assert_exports MINOR: the export turns that release into its tree.
assert_exports() {
	rm -rf fresh
	mkdir fresh
	tar -C fresh --strip-components=1 -xf "$PROBESMITH_HOME/downloads/perl-$1".*.tar.xz
	chmod -R u+w fresh
	probesmith patches "perl@$1" >stream
	patch -s -d fresh -p1 -F0 <stream
	diff -r -x .git fresh "my trees/$1"
}

patch_files() {
	find "$PATCHES" -name '*.patch' -printf '%P\n' | LC_ALL=C sort | xargs
}

@test 'an edit to the newest tree becomes one patch for every version' {
	sed -i '/push/a\    HOOK();' 'my trees/5.42/calls.c'
	echo 'int added;' >'my trees/5.42/added.c'
	patch_tree carry 'my trees'
	run -0 patch_tree save 'my trees' hook.patch
	assert_contains "$output" 'need a Description' hook.patch
	assert_equal "$(patch_files)" 'greeting.patch hook.patch providers.patch'
	assert_equal "$(tail -n 1 "$PATCHES/series")" hook.patch
	assert_contains "$(<"$PATCHES/hook.patch")" 'Author: Tester <tester@example.org>' 'call(void) [shared context 2,3]'
	assert_contains "$(<"$KIT/patches/local.mk")" patches/perl/hook.patch
	assert_contains "$(<'my trees/5.40/calls.c')" $'\tpush();\n    HOOK();\n\trun();'
	assert_exports 5.42
	assert_exports 5.40
}

@test "a version's folder holds only the hunks that differ, and keeps its reason" {
	sed -i '/push/a\    HOOK();' 'my trees'/5.4[02]/calls.c
	sed -i '/leap/a\    LEAP();' 'my trees/5.42/calls.c'
	sed -i 's/four/older/' 'my trees/5.40/greeting.h'
	patch_tree save 'my trees' greeting.patch
	assert_equal "$(patch_files)" '5.40/greeting.patch greeting.patch providers.patch'
	assert_equal "$(grep '^Omits' "$PATCHES/5.40/greeting.patch" | xargs)" 'Omits: calls.c:15 Omits: greeting.h:1'
	refute_contains "$(<"$PATCHES/5.40/greeting.patch")" HOOK
	refute_contains "$(<"$PATCHES/greeting.patch")" 2001-01-01
	assert_exports 5.42
	assert_exports 5.40

	sed -i -e 's/FIXME.*/It has no jump()/' -e 's/^Last-Update.*/Last-Update: 2002-02-02/' "$PATCHES/5.40/greeting.patch"
	cp -R "$PATCHES" before
	patch_tree open perl again
	patch_tree save again
	diff -r before "$PATCHES"
}

@test 'a hunk is not shared where it would fit twice' {
	printf '%s\n' '    hold();' '    wait();' '    more();' '    hold();' '    wait();' '    less();' |
		tee -a 'my trees'/5.4[02]/calls.c
	sed -i 's/more/again/' 'my trees/5.40/calls.c'
	patch_tree save 'my trees' twice.patch
	sed -i '0,/wait/s/.*wait.*/&\n    HOOK();/' 'my trees'/5.4[02]/calls.c
	patch_tree save 'my trees' hook.patch
	assert_contains "$(patch_files)" 5.40/hook.patch
	assert_exports 5.42
	assert_exports 5.40
}

@test 'an edit that does not merge stops, and nothing is saved until it is settled' {
	cp -R "$PATCHES" before
	sed -i 's/fresh/newer/' 'my trees/5.42/calls.c'
	run -1 patch_tree carry 'my trees'
	assert_contains "$output" 'does not merge into 5.40'
	run -1 patch_tree save 'my trees' newer.patch
	assert_contains "$output" 'in the middle of a merge'
	diff -r before "$PATCHES"

	git -C 'my trees/5.40' reset --hard
	patch_tree save 'my trees' newer.patch
	assert_contains "$(<"$PATCHES/5.40/newer.patch")" 'Omits: all'
	assert_exports 5.40
}

@test 'what the patches could not give back is refused' {
	cp -R "$PATCHES" before
	echo '/* edited */' >>'my trees/5.42/perldtrace.d'
	run -1 patch_tree save 'my trees'
	assert_contains "$output" 'Name the patch'
	run -1 patch_tree save 'my trees' greeting.patch
	assert_contains "$output" 'Make those in providers/'
	git -C 'my trees/5.42' reset --hard

	echo '/* stray */' >>'my trees/5.40/calls.c'
	git -C 'my trees/5.40' commit --all --message 'Not a patch'
	run -1 patch_tree save 'my trees'
	assert_contains "$output" 'would not give the calls.c'
	diff -r before "$PATCHES"

	greeting_patch "$PATCHES/greeting.patch" stock theirs
	run -1 patch_tree save 'my trees'
	assert_contains "$output" 'has changed since'
}
