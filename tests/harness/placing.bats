#!/usr/bin/env bats
# Where the hunks of our own patches land in a source that they were not written against.

load fixture

# source_has LINE...: the source in ./source has these lines as calls.c.
source_has() {
	[[ -d source ]] || make_source source perl 5.40.1
	printf '%s\n' "$@" >source/calls.c
}

# hook_patch [HEADING]: a hook between push() and run().
hook_patch() {
	printf '%s\n' 'Description: Hook calls' '' '--- a/calls.c' '+++ b/calls.c' "@@ -3,4 +3,5 @@ ${1-}" \
		'     check();' '     push();' '+    HOOK();' '     run();' '     pop();' >"$KIT/patches/perl/greeting.patch"
}

# older_part LINE...: what 5.40 needs differently, now that there is a 5.42.
older_part() {
	echo "upstream perl 5.42.0 perl-5.42.0.tar.xz $(sum_of /dev/null)" >>"$KIT/build/versions"
	mkdir -p "$KIT/patches/perl/5.40"
	printf '%s\n' 'Description: A reason' "$@" >"$KIT/patches/perl/5.40/greeting.patch"
}

# calls.c after the export, which must apply as it stands.
exported_calls() {
	probesmith patches perl --source source >stream || fail 'the export failed'
	cp -R source patched
	chmod -R u+w patched
	patch -d patched -p1 -F0 <stream >applied || fail 'the export does not apply'
	refute_contains "$(<applied)" offset
	paste -sd '|' patched/calls.c
}

assert_refused() {
	run -1 probesmith patches perl --source source
	assert_contains "$output" "greeting.patch' does not apply to perl 5.40.1" "$@"
}

CALLS=('    check();' '    push();' '    run();' '    pop();')

@test "the export has the source's own blanks and line numbers" {
	hook_patch
	source_has one two three four five $'\tcheck();' $'\tpush();' $'\trun();  ' $'\tpop();'
	assert_equal "$(exported_calls)" $'one|two|three|four|five|\tcheck();|\tpush();|    HOOK();|\trun();  |\tpop();'
}

@test 'a hunk that fits twice is refused, even where its line number names one place' {
	hook_patch
	source_has 'call(void)' '{' "${CALLS[@]}" '}' 'other(void)' '{' "${CALLS[@]}" '}'
	assert_refused 'calls.c: Hunk #1 FAILED: it fits at each of lines 3, 10'
}

@test 'a hunk lands in the function that it names, and in no other' {
	hook_patch 'PP(pp_leave)'
	source_has 'PP(pp_leavesub)' '{' "${CALLS[@]}" '}' 'PP(pp_leave)' '{' "${CALLS[@]}" '}'
	assert_equal "$(exported_calls | tr -d ' ')" \
		'PP(pp_leavesub)|{|check();|push();|run();|pop();|}|PP(pp_leave)|{|check();|push();|HOOK();|run();|pop();|}'

	source_has 'PP(pp_leavesub)' '{' "${CALLS[@]}" '}' 'PP(pp_leave)' '{' '    rewritten();' '}'
	assert_refused 'its lines are not in PP(pp_leave)'
}

@test 'all of the context must match, unless the hunk says how much the versions share' {
	source_has '    other();' '    push();' '    run();' '    more();'
	hook_patch
	assert_refused 'its lines are not in the file'
	hook_patch '[shared context 2,1]'
	assert_refused 'its lines are not in the file'
	hook_patch '[shared context 1,2]'
	assert_refused 'its lines are not in the file'
	hook_patch '[shared context 1,1]'
	assert_equal "$(exported_calls | tr -d ' ')" 'other();|push();|HOOK();|run();|more();'
}

@test "a version's folder omits hunks and adds its own, and the manifest names both files" {
	hook_patch
	source_has '    push_and_run();'
	older_part 'Omits: calls.c:3' '' '--- a/calls.c' '+++ b/calls.c' '@@ -1 +1,2 @@' '+    EARLY();' '     push_and_run();'
	assert_equal "$(exported_calls)" '    EARLY();|    push_and_run();'
	assert_equal "$(head -n 1 stream)" 'Description: Hook calls'

	probesmith build perl --source source
	assert_equal "$(sed -n 's/^patch [0-9a-f]* //p' "$DEFAULT/share/probesmith/manifest" | xargs)" \
		'greeting.patch 5.40/greeting.patch'
}

@test 'a folder serves the older versions too, and never a newer one' {
	older_part 'Omits: all'
	echo "upstream perl 5.8.0 perl-5.8.0.tar.xz $(sum_of /dev/null)" >>"$KIT/build/versions"
	local release
	for release in 5.8.0 5.40.1 5.42.0; do
		make_source "$release" perl "$release"
		probesmith patches perl --source "$release" --outdir "$release.out"
	done
	assert_equal "$(cat {5.8.0,5.40.1,5.42.0}.out/series | xargs)" \
		'providers.patch providers.patch greeting.patch providers.patch'
}

@test 'a damaged patch is refused' {
	source_has "${CALLS[@]}"
	hook_patch
	sed -i '$d' "$KIT/patches/perl/greeting.patch"
	assert_refused 'is cut short'
	hook_patch
	echo '+    LOST();' >>"$KIT/patches/perl/greeting.patch"
	assert_refused 'belongs to no hunk'
	hook_patch
	older_part 'Omits: calls.c:4' '' '--- a/calls.c' '+++ b/calls.c' '@@ -1 +1,2 @@' '+    EARLY();' '     check();'
	assert_refused '5.40 omits the hunk at calls.c:4, and there is none'
	older_part '' '--- a/calls.c' '+++ b/calls.c' '@@ -1 +1,2 @@' '+    AGAIN();' '     run();'
	assert_refused 'Hunk #1 of 5.40 FAILED: another hunk changes line 3 too'
}

@test 'for any edit, the hunks that diff makes give the edited file or are refused' {
	local seed placed=0
	mkdir copies
	for seed in {1..60}; do
		awk -v seed="$seed" 'BEGIN {
			srand(seed)
			for (n = 0; n < 40; n++) {
				line = rand() < 0.2 ? "" : (rand() < 0.1 ? "-- " : "w") int(rand() * (2 + seed % 9))
				if (rand() < 0.95) print line >"old"
				if (rand() < 0.95) print line >"new"
			}
		}'
		echo "last $seed" >>new
		diff "-U$((1 + seed % 3))" --label a/old --label b/old old new >edit.patch || true
		if COPIES=copies awk -f "$KIT/build/lib/place-hunks.awk" edit.patch 2>errors; then
			cmp new copies/1
			placed=$((placed + 1))
		else
			refute_contains "$(grep -v 'it fits at each of lines' errors || true)" Hunk
		fi
	done
	((placed > 10 && placed < 60))
}
