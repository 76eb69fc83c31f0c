# Many quick calls and three of at least 20 ms. serve is entered before the tracer attaches.
use strict;
use warnings;

sub parse { return 1 }
sub query { return select undef, undef, undef, 0.02 }    ## no critic (ProhibitSleepViaSelect): no callee

sub serve {
    syswrite STDOUT, "ready\n";
    sysread STDIN, my $go, 1;
    parse() for 1 .. 100;
    query() for 1 .. 3;
    return;
}

serve();
