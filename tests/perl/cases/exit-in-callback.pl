# trace: +f +xs:first +cb/callback -cb/unwind/callback -xs:first/unwind -f/unwind +END -END
sub START { 1 }
use List::Util ();
sub cb { exit 3 } sub f { &List::Util::first(\&cb, 1, 2) } END { 1 }
START(); f();
