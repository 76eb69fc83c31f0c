# trace: +__ANON__ -__ANON__ +DESTROY -DESTROY
# note: popping the context frees the sub, and that runs a destructor
sub START { 1 }
sub O::DESTROY { $::n++ }
my $f; { my $o = bless [], "O"; $f = sub { $o; undef $f; 1 } }
START(); $f->();
