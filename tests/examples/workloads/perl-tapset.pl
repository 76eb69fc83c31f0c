# One event of each kind.
use strict;
use warnings;

sub check { utf8::is_utf8(getppid); die "rejected\n" }
local @INC = sub { return \'1' };

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
eval { check() };
require App;
my $object = bless [], 'Order';
undef $object;
push @Order::ISA, 'main';
my $word = 'fresh';
$go =~ /$word/;
eval '1 + 1';    ## no critic (ProhibitStringyEval)
