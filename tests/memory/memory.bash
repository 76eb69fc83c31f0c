# What the tests of `memory` on Perl share.
# shellcheck disable=SC2034 # The variables are for the tests.

load ../meter/meter

LEAKS=$TOP_SRCDIR/tests/memory/perl/leaks.pl

setup() {
	need_perl && prepare_test
}

# line_of MARK: the line of leaks.pl that ends in that comment.
line_of() {
	grep -n "# $1\$" "$LEAKS" | cut -d: -f1
}

# hold PROGRAM: a recording with holders, in r.json.
hold() {
	record_perl memory "$1" --holders
}
