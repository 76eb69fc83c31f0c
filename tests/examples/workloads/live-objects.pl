# Sessions are kept, requests are freed, and drafts become orders. One object is older than the trace.
use strict;
use warnings;

my $old = bless {}, 'Session';

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
our @sessions = map { bless {}, 'Session' } 1 .. 30;
our @orders   = map { bless {}, 'Draft' } 1 .. 7;
bless $_, 'Order' for @orders;
bless {}, 'Request' for 1 .. 100;
undef $old;
pop @orders;
