# What the tests of churn share. A line of a program that they look for ends in a comment that names it.
# shellcheck disable=SC2034,SC2016 # The variables are for the tests, and for jq.

load ../meter/meter

PROGRAMS=$TOP_SRCDIR/tests/churn/programs

# line_of PROGRAM NAME
line_of() {
	grep -n "# $2\$" "$PROGRAMS/$1" | cut -d: -f1 | grep . || fail "$1 has no line called $2"
}

# expect_at PROGRAM NAME KIND JSON: the counts of that kind at that line, by subject.
expect_at() {
	expect "[.sites[] | select(.kind == \"$3\" and .line == $(line_of "$1" "$2") and (.file | endswith(\"/$1\")))]
		| sort_by(.subject) | map({key: .subject, value: .count}) | from_entries" "$4"
}

JQ_LIBRARY+='
def of($kind): [.sites[] | select(.kind == $kind)];
def total($kind; figure): of($kind) | map(figure) | add // 0;'

# need_ruby_from VERSION
need_ruby_from() {
	need_ruby
	"$RUBY_BIN" --disable-gems -e 'exit RUBY_VERSION >= ARGV[0]' "$1" || skip "this needs Ruby $1"
}

need_yjit_from() {
	need_ruby_from "$1"
	"$RUBY_BIN" --disable-gems --yjit -e 'exit RubyVM::YJIT.enabled?' || skip_or_fail 'this Ruby has no YJIT'
}

need_recent_perl() {
	need_perl
	"$PERL_BIN" -e 'exit($] < 5.036)' || skip 'this needs Perl 5.36'
}

# churn_ruby PROGRAM [OPTIONS...], and the same for Perl.
churn_ruby() {
	need_ruby_from 3.1 && record_ruby churn "$@"
}

churn_perl() {
	need_recent_perl && record_perl churn "$@"
}

record_kinds_in_ruby() {
	need_ruby_from 3.1
	record churn "$@" -- "$RUBY_BIN" "$PROGRAMS/kinds.rb" 100 >seen.json
}

record_kinds_in_perl() {
	need_recent_perl
	record churn "$@" -- "$PERL_BIN" -I"$PROGRAMS/lib/perl5" "$PROGRAMS/kinds.pl" 100 >seen.txt
}
