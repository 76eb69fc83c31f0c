# trace: +f +xs:encode die -xs:encode/unwind +DESTROY -DESTROY -f/unwind
# note: the destructor belongs to f, not to the XS sub
sub START { 1 }
sub O::DESTROY { $::n++ } sub f { my $o = bless [], "O"; utf8::encode() }
START(); eval { f() };
