# trace: +xs:first +xs:encode die -xs:encode/unwind -xs:first/unwind
# note: two XS calls with no context between them
sub START { 1 }
use List::Util ();
START(); eval { &List::Util::first(\&utf8::encode, 1) };
