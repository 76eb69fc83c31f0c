# Each kind of churn, a different number of times. Perl reuses the second pattern.
use strict;
use warnings;

sub fail { die "bad input\n" }

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
push @Plugin::ISA, 'main';
$go =~ /order $_/ for 1 .. 6;
$go =~ /order $$/ for 1 .. 9;
eval "$_ + 1" for 1 .. 5;    ## no critic (ProhibitStringyEval)
eval { fail() } for 1 .. 3;
