#!/usr/bin/perl
# What is particular to Perl's series. tests/harness/series.bats has the rules for both languages.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use Test::More;

use Support qw(slurp top_srcdir);

chdir top_srcdir . '/patches/perl' or die "cannot enter patches/perl: $!\n";

my ( $early, $late ) = split /^providers\.patch$/m, slurp('series');
is_deeply [ sort $early =~ /^(\S+\.patch)$/mg ], [ sort glob 'fix-*.patch' ],
    "the fixes to Perl's own provider, and nothing else, come before our provider files";
like $late, qr/\A\s*provider\.patch$/m, 'the patch that builds those files comes straight after them';

# Perl 5.32 lacks these two commands, and 5.36 has no class.c.
my %only_omits = map { $_ => 1 } qw(5.32/churn.patch 5.32/memory.patch 5.36/memory.patch);

my @differences = glob '5.*/*.patch';
ok scalar @differences, 'older versions have patches of their own';
for my $path (@differences) {
    ok -f $path =~ s{.*/}{}r, "$path is a form of a patch that the newest version has";
    next if $only_omits{$path};
    like slurp($path), qr/^@@ /m, "$path puts something in place of what it omits";
}

done_testing;
