# want: __ANON__=2/2
# sub: main __ANON__ anon.pl 6
# sub: main __ANON__ anon.pl 7
# note: two closures must be told apart
sub START { 1 }
my $a1 = sub { 1 };
my $a2 = sub { 2 };
START(); $a1->(); $a2->();
