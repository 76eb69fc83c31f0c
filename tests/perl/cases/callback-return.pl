# want: first=3/3 loop=2/2 lv=2/2 empty=2/2
# note: return from a loop, an lvalue sub, an empty sub
sub START { 1 }
use List::Util ();
my $v = 0; sub loop { for (1) { return 0 } } sub lv :lvalue { $v } sub empty { }
START(); &List::Util::first($_, 1, 2) for \&loop, \&lv, \&empty;
