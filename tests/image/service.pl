#!/usr/bin/env perl
# service.pl [REQUESTS]: handle that many requests, or no end of them. Each has 100 steps.
use strict;
use warnings;

sub step {
    my $sum = 0;
    $sum += $_ for 1 .. 2000;
    return $sum;
}

sub handle {
    step() for 1 .. 100;
    return;
}

sub serve {
    my ($requests) = @_;
    syswrite STDOUT, "ready\n";
    handle() while $requests--;
    return;
}

local $SIG{TERM} = sub { syswrite STDOUT, "stopping\n"; exit 7 };
serve( shift // -1 );
