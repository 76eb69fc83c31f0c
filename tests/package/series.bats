#!/usr/bin/env bats
# The series of the two default releases. `make check-series` tries the others too.

load series

@test 'every supported release has a test here or in other-series.bats' {
	local supported
	supported=$("$PROBESMITH" build --help | sed -n 's/^Supported: //p' | tr ' ' '\n' | sort)
	assert_equal "$(sed -n 's/^\tcheck_series \(.*\) /\1@/p' "$BATS_TEST_DIRNAME"/{,other-}series.bats | sort)" "$supported"
}

@test 'perl 5.40.1' {
	check_series perl 5.40.1
}

@test 'ruby 3.3.14' {
	check_series ruby 3.3.14
}
