#!/usr/bin/env bats
# The series of the releases that are not defaults, for `make check-series`.

load series

@test 'perl 5.32.1' {
	check_series perl 5.32.1
}

@test 'perl 5.36.0' {
	check_series perl 5.36.0
}

@test 'perl 5.42.3' {
	check_series perl 5.42.3
}

@test 'ruby 2.7.4' {
	check_series ruby 2.7.4
}

@test 'ruby 3.1.2' {
	check_series ruby 3.1.2
}

@test 'ruby 3.3.8' {
	check_series ruby 3.3.8
}

@test 'ruby 3.4.5' {
	check_series ruby 3.4.5
}
