# trace: +stacked/callback -stacked/callback +xs:max/callback -xs:max/callback +leaf -leaf
# note: a sort block is no sub
sub START { 1 }
use List::Util ();
sub stacked ($$) { $_[0] <=> $_[1] } sub leaf { 1 }
START(); my @x = sort stacked 2, 1; @x = sort List::Util::max 2, 1; @x = sort { leaf() } 2, 1;
