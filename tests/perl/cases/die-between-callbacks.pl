# trace: +xs:first +cb/callback -cb/callback +truth die -truth/unwind -xs:first/unwind
# note: the context of cb is unwound, but cb is not running
sub START { 1 }
use List::Util ();
package O { use overload bool => \&truth; sub truth { die "x\n" } }
my $o = bless [], "O"; sub cb { $o }
START(); eval { &List::Util::first(\&cb, 1) };
