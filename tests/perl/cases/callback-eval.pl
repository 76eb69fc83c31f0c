# want: first=1/1 cb=3/3 leaf=6/6
# note: an eval in a callback starts a run loop that is no new call
sub START { 1 }
use List::Util ();
sub leaf { 1 } sub cb { eval { die "x\n" }; leaf(); eval "1"; leaf(); 0 }
START(); &List::Util::first(\&cb, 1 .. 3);
