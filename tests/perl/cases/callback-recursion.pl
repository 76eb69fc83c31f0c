# want: first=3/3 cb=3/3
sub START { 1 }
use List::Util ();
my $n = 0; sub cb { &List::Util::first(\&cb, 1) if ++$n < 3; 1 }
START(); &List::Util::first(\&cb, 1);
