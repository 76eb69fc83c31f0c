# The program's own exceptions and one of Perl's, through croak, a handler and require.
use strict;
use warnings;
use Carp qw(confess croak);
sub check { die "bad input\n" }
sub ratio { my ($total) = @_; return 1 / $total }
sub parse { croak 'no comma, 2, or more' }

local $SIG{__DIE__} = sub { confess 'replaced' };
local @INC = sub { return \'check()' };

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
eval { check() }  for 1 .. 11;
eval { ratio(0) } for 1 .. 3;
eval { parse() }  for 1 .. 2;
eval { require App };
