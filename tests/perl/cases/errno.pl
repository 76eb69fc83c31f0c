# want: r=201/201 encode=1/1
# note: deep enough for the frames to be reallocated
sub START { 1 }
sub r { $_[0] ? r($_[0] - 1) : utf8::encode(my $s = "") }
START(); $! = 7; r(200); print 0 + $!, "\n";
