# A slow call that dies, among quick ones. serve is entered before the tracer attaches.
use strict;
use warnings;
use Time::HiRes qw(sleep);

sub parse { return 1 }
sub query { sleep 0.12; die "timed out\n" }

sub serve {
    syswrite STDOUT, "ready\n";
    sysread STDIN, my $go, 1;
    parse() for 1 .. 100;
    return eval { query() };
}

serve();
