# trace: +xs:first +cb/callback -cb/callback +cb/callback die -cb/unwind/callback -xs:first/unwind
sub START { 1 }
use List::Util ();
sub cb { die "x\n" if $_ == 2; 0 }
START(); eval { &List::Util::first(\&cb, 1 .. 3) };
