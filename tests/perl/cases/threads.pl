# want: work=2/2 leaf=2/2
# ignore: ^(?!main::|O::)
# note: balanced in each thread; the XS subs of `threads` add pairs
# needs: threads
sub START { 1 }
use threads; sub leaf { 1 } sub work { leaf() }
START(); $_->join for map threads->create(\&work), 1..2;
