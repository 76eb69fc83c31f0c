# For each number that it reads, makes that many calls under 100 frames, and prints their CPU and elapsed seconds.
use strict;
use warnings;
no warnings 'recursion';    ## no critic (ProhibitNoWarnings)
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC CLOCK_PROCESS_CPUTIME_ID);

sub add { return shift() + shift() }

sub descend {
    my ( $depth, $calls ) = @_;
    return descend( $depth - 1, $calls ) if $depth;
    my $i = 0;
    $i = add( $i, 1 ) while $i < $calls;
    return;
}

sub clocks {
    return map { clock_gettime($_) } CLOCK_PROCESS_CPUTIME_ID, CLOCK_MONOTONIC;
}

STDOUT->autoflush;
while ( my $calls = <> ) {
    my @before = clocks();
    descend( 98, 0 + $calls );
    my @after = clocks();
    printf "%f %f\n", map { $after[$_] - $before[$_] } 0, 1;
}
