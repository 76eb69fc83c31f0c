#!/usr/bin/env bats
# A patch, a dtrace, a compiler or a probe that fails.

load fixture

@test 'a patch that does not apply names the patch, the file and the hunk' {
	greeting_patch 'bad one.patch' 'something else' new
	run -1 probesmith build perl --patch 'bad one.patch'
	assert_contains "$output" 'the patch stage failed' "'$HERE/bad one.patch' does not apply" \
		'greeting.h: Hunk #1 FAILED'
	assert_nothing_installed
}

@test 'a patch that would need fuzz is refused' {
	greeting_patch fuzzy.patch patched new
	sed -i 's/one/other/' fuzzy.patch
	run -1 probesmith build perl --patch fuzzy.patch
	assert_contains "$output" 'Hunk #1 FAILED' 'no fuzz'
}

@test 'patch never asks: not for a missing file, an applied patch or a checkout' {
	need_program script
	greeting_patch applied.patch stock patched
	sed s/greeting.h/absent.h/ applied.patch >absent.patch
	: >empty.patch
	echo 'just words' >words.patch
	local patch
	for patch in applied absent empty words; do
		# On a terminal that never answers, a question would hang until the limit.
		PATCH_GET=1 run -1 timeout 120 script -qec "'$KIT/probesmith' build perl --patch $patch.patch <&-" /dev/null </dev/null
		assert_contains "$output" 'the patch stage failed' "$patch.patch"
	done
	assert_nothing_installed
}

@test 'a patch and a series saved on Windows apply to read-only sources' {
	greeting_patch windows.patch patched windows
	sed -i 's/$/\r/' windows.patch
	printf '\xef\xbb\xbf# comment\r\n\r\n  greeting.patch # why\r\nproviders.patch\r' >"$KIT/patches/perl/series"
	sed -i 's/$/\r/' "$KIT"/patches/perl/*.patch
	PATCH_GET=1 probesmith build perl --patch windows.patch <&-
	assert_equal "$(greeting)" windows
}

@test 'a dtrace that fails stops the build before it is configured, with its own message' {
	local option
	for option in -h -G; do
		fake_tool broken "case \" \$* \" in *' $option '*) echo 'out of cheese' >&2; exit 1 ;; esac" 'exec dtrace "$@"'
		run -1 probesmith build perl --dtrace broken
		assert_contains "$output" "dtrace $option failed" 'out of cheese' --dtrace
		assert_equal "$(stages "$output")" dependencies
	done
	run -1 probesmith build perl --dtrace ./nowhere
	assert_contains "$output" "'./nowhere' is not a program"
}

@test 'a dtrace that makes an empty header stops the build, even a stock one, and even late' {
	fake_tool hollow "case \$* in *'-o provider.h'*) : >provider.h; exit ;; esac" 'exec dtrace "$@"'
	run -1 probesmith build perl --dtrace hollow
	assert_contains "$output" 'empty header'
	fake_tool hollow "case \$* in *'-o perldtrace.h'*) : >perldtrace.h; exit ;; esac" 'exec dtrace "$@"'
	run -1 probesmith build perl --stock --dtrace hollow
	assert_contains "$output" 'made an empty perldtrace.h'
	assert_nothing_installed
}

@test 'a dtrace that fails on the real provider is quoted' {
	fake_tool picky "case \$* in *perldtrace.d*) echo 'out of cheese' >&2; exit 1 ;; esac" 'exec dtrace "$@"'
	run -1 probesmith build perl --dtrace picky
	assert_contains "$output" 'the compile stage failed' 'out of cheese'
}

@test 'a configure script that drops the probes fails the build' {
	run -1 probesmith build perl --stock -- -Dignore-dtrace
	assert_contains "$output" 'Configure turned the probes off'
}

@test 'a compiler error is reported with the stage, the first error, the tree and the log' {
	greeting_patch broken.patch patched 'x" syntax error "'
	run -1 probesmith build perl --patch broken.patch
	local tree=$PROBESMITH_HOME/trees/perl-5.40.1/source log=$PROBESMITH_HOME/logs/perl-5.40.1.log
	assert_contains "$output" $'the compile stage failed\n  greeting.h:4:' 'error: ' "tree: $tree" "log:  $log"
	assert_contains "$(cat "$log")" "+ 'sh' 'Configure' '-des'" '***'
	[[ -f $tree/greeting.h ]]
}

@test 'a build whose probes are missing is not installed over one that has them' {
	probesmith build perl
	: >"$KIT/providers/perl/files"
	greeting_patch "$KIT/patches/perl/greeting.patch" stock second
	run -1 probesmith build perl
	assert_contains "$output" 'the verify stage failed'
	assert_equal "$(greeting)" patched
}

@test "verify traces the staged library, and not the earlier install's" {
	need_tracing
	probesmith build perl
	greeting_patch "$KIT/patches/perl/greeting.patch" stock second
	FIXTURE_DEAD_PROBE=PERL_SUB_RETURN run -1 probesmith build perl
	assert_contains "$output" 'the verify stage failed' sub-return
	assert_equal "$(greeting)" patched
}
