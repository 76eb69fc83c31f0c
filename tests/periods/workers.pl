# Forks two workers at a time, and goes on until the file "enough" exists. Prints how often leaf() was called.
use strict;
use warnings;

sub leaf { return 1 }

sub work {
    leaf() for 1 .. 1000;
    select undef, undef, undef, 0.02;    ## no critic (ProhibitSleepViaSelect)
    return;
}

my $rounds = 0;
until ( $rounds && -e 'enough' ) {
    $rounds++;
    for ( 1 .. 2 ) {
        next if fork // die "fork: $!\n";
        work() for 1 .. 3;
        exit;
    }
    work();
    1 while wait > 0;
}
print 7000 * $rounds, "\n";
