# trace: +xs:first +cb/callback -cb/callback -xs:first
# note: the XS sub loses its name while it runs
sub START { 1 }
use List::Util ();
my $first = \&{"List::Util::first"};
sub cb { delete $List::Util::{first}; delete $List::{"Util::"}; 1 }
START(); $first->(\&cb, 1);
