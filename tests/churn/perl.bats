#!/usr/bin/env bats
# What churn counts in Perl, and at which line.
# shellcheck disable=SC2016

load churn

@test "each kind is counted exactly, at its line and with its subject" {
	record_kinds_in_perl
	expect_metered
	expect_at kinds.pl method method '{"Shape":100}'
	expect_at kinds.pl isa method '{"@Child::ISA":100}'
	expect_at kinds.pl global method '{"(all packages, by Shape)":100}'
	expect_at kinds.pl regex regex '{"/item0/":50,"/item1/":50}'
	expect_at kinds.pl eval eval '{"qr/inside/":100}'
	expect 'total("eval"; .count)' 200
	expect '[.sites[] | select(.total_ns == 0 and .count >= 50).subject | select(test("^(\\(all|BEGIN)") | not)]' '[]'

	# mro::get_pkg_gen() saw the same.
	assert_equal "$(<seen.txt)" '100 100'
}

@test "the patterns are those that Perl says it compiles" {
	record_kinds_in_perl
	expect_at kinds.pl reused regex '{"/item1/":1}'
	expect_at kinds.pl precompiled regex '{}'
	expect_at kinds.pl eval regex '{}'

	churn_perl 'use re qw(Debug EXECUTE COMPILE); sub f { "x" =~ /a$_[0]/ } f($_) for 1, 1, 2, 2, 2, 1' 2>debug.txt
	expect 'total("regex"; .count)' "$(grep -c '^Final program' debug.txt)"
	expect 'total("regex"; .count)' 3
}

@test "a die counts once, at its origin, past croak, a handler and a rethrow" {
	record_kinds_in_perl
	expect_at kinds.pl exception exception '{"refused":100}'
	expect 'of("exception") | map([.count, (.library.file | endswith("/Thrower.pm")), .library.line])' '[[100,true,8]]'
}

@test "a local glob invalidates as it is set and as it is restored" {
	churn_perl 'sub A::f {} sub mock { local *A::f = sub {} } my $before = mro::get_pkg_gen("A");
		BEGIN { require mro } mock() for 1 .. 10; print mro::get_pkg_gen("A") - $before' >seen.txt
	expect 'of("method") | map(select(.subject == "A").count) | add' "$(<seen.txt)"
	expect 'total("method"; .count) >= 20' true
}

@test "an eval's time is its compilation, less the events inside it" {
	churn_perl 'sub pause { select undef, undef, undef, 0.2 }
		eval q{BEGIN { eval q{BEGIN { pause() }} }};
		eval q{pause()}' --startup
	expect 'of("eval") | sort_by(-.total_ns) | [.[0].subject, .[0].total_ns >= 200000000, .[0].total_ns > .[1].total_ns + .[2].total_ns]' \
		'["BEGIN { pause() }",true,true]'
}

@test "an exception's time runs to its eval, and a later rethrow adds none" {
	churn_perl 'sub pause { select undef, undef, undef, 0.2 }
		{ local $SIG{__DIE__} = sub { pause(); die @_ }; eval { die "handled\n" } }
		eval { eval { die "kept\n" }; my $error = $@; pause(); die $error }'
	expect 'of("exception") | [map(.subject), .[0].total_ns >= 200000000]' '[["handled","kept"],true]'
}

@test "start-up is left out, but not a loop at the top level" {
	echo 'my $x = "a"; "" =~ /$x$_/ for 1 .. 9; 1' >Library.pm
	churn_perl 'use lib "."; use POSIX; sub first {} BEGIN { eval "1" for 1 .. 9 } require Library;
		for my $i (1 .. 9) { *again = sub { $i } }'
	expect '.sites | map([.kind, .line, .subject, .count])' '[["method",2,"main",9]]'
	"$PROBESMITH" report --startup -o all.json r.json
	expect '[.sites[].subject] | contains(["/a9/", "POSIX", "1"])' true all.json
}

@test "endless evals and messages leave room for a line that comes late" {
	churn_perl 'sub run { eval "use strict; sub { die q(no $_) }->()" } run() for 1 .. 3000;
		sub late { eval { die "late\n" } } late() for 1 .. 9' --table-size 2000
	expect_metered
	expect 'of("exception") | group_by(.line) | map([.[0].line, (map(.count) | add)])' '[[1,3000],[2,9]]'
	expect '[total("eval"; .count), (of("exception") | map(.subject) | contains(["(other)", "late"]))]' '[3000,true]'
}

@test "a fork in the middle of an event is harmless, and both sides count" {
	churn_perl 'eval q{BEGIN { $child = fork }}; eval "1" for 1 .. 10; wait if $child'
	expect_metered
	expect 'total("eval"; .count)' 21
}
