# trace: +__ANON__ -__ANON__/goto +DESTROY -DESTROY +to/goto -to
# note: a destructor runs between the two subs
sub START { 1 }
sub O::DESTROY { $::n++ } sub to { 1 }
my $f; { my $o = bless [], "O"; $f = sub { $o; undef $f; goto &to } }
START(); $f->();
