# The program's own exceptions, and one of Perl's.
use strict;
use warnings;

sub check { die "bad input\n" }
sub ratio { my ($total) = @_; return 1 / $total }

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
eval { check() }  for 1 .. 12;
eval { ratio(0) } for 1 .. 3;
