#!/usr/bin/perl
# Waits for a line of input, makes known calls in two processes, and exits with status 7.

use strict;
use warnings;

sub w_leaf  { return 1 }
sub w_twice { return w_leaf() + w_leaf() }
sub w_child { return w_leaf() }

sub pause {
    syswrite STDOUT, "ready\n";
    return sysread STDIN, my $byte, 1;
}

pause();
my $sum = 0;
$sum += w_twice() for 1 .. 100;
if ( !fork ) {
    w_child() for 1 .. 30;
    exit 0;
}
wait;
syswrite STDOUT, "sum $sum, child $?\n";
exit 7;
