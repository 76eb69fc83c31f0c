#!/usr/bin/env bats
# build/demo, on the builds that exist already.

load ../helpers/common

setup() {
	unset PROBESMITH_TEST_PERL PROBESMITH_TEST_RUBY
	[[ $TOP_BUILDDIR -ef $TOP_SRCDIR/_build ]] || skip_or_fail 'the demo builds in _build/'
	need_perl
	need_ruby
	need_tracing
	need_program bpftrace setpriv
}

@test 'the demo follows a running Perl, and profiles and meters both languages' {
	run -0 "$TOP_SRCDIR/build/demo"
	assert_contains "$output" 'perl@5.40.1 is up to date' 'ruby@3.3.14 is up to date' \
		$'hello\n-> foo (-e:1)\n<- foo (-e:1)\nworld\n-> foo (-e:1)\n<- foo (-e:1)\n' Pod::Simple class_changed
	refute_contains "$output" skipped
	assert_contains "$(grep -m 1 -A 1 'LINE OF THE APPLICATION' <<<"$output")" 'catalogue.html.ep:6 '
	assert_contains "$(sed -n '/with YJIT on/,/CPU time/p' <<<"$output")" 'ITS BUSIEST LINE'
}

@test 'without the privilege to trace, it runs the rest and says what is needed' {
	run -0 setpriv --bounding-set -sys_admin,-bpf,-perfmon "$TOP_SRCDIR/build/demo"
	assert_contains "$output" skipped 'needs root' Pod::Simple class_changed
}
