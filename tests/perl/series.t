#!/usr/bin/perl
# The series and their patches are in order.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use Test::More;

use Support qw(slurp top_srcdir);

chdir top_srcdir . '/patches/perl' or die "cannot enter patches/perl: $!\n";

my %series = map { $_ => [ grep { /\S/ && !/^#/ } split /\n/, slurp($_) ] } glob 'series-*';
my %listed = map { $_ => 1 } map {@$_} values %series;
is_deeply [ sort keys %listed ], [ sort glob '*.patch' ], 'the series list every patch and no other';

sub purpose ($patch) { return $patch =~ s/(?:-5\.\d+)?\.patch$//r }

# The header, and the hooks that a patch adds.
sub substance ($patch) {
    my ( $header, $diff ) = split /^(?=--- )/m, slurp($patch), 2;
    return [ $header, map {s/\s+/ /gr} grep {/dtrace/i} $diff =~ /^\+\s*(\S.*)/gm ];
}

my @purposes = map { purpose($_) } $series{'series-5.40'}->@*;
is_deeply [ map { purpose($_) } $series{$_}->@* ], \@purposes, "$_ does the same things"
    for sort keys %series;

for my $patch ( sort keys %listed ) {
    like slurp($patch), qr/\ADescription: .+\n(?: .+\n)+Origin: /, "$patch says what and why";
    my $sibling = purpose($patch) . '.patch';
    is_deeply substance($patch), substance($sibling), "$patch agrees with $sibling"
        if $patch ne $sibling;
}

done_testing;
