# trace: +f +DESTROY die -DESTROY/unwind -f
sub START { 1 }
sub O::DESTROY { die "x\n" } sub f { my $o = bless [], "O"; 1 }
START(); f();
