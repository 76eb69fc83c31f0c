# trace: +f +warned -warned +died -died die -f/unwind
sub START { 1 }
sub warned { 1 } sub died { 1 } @SIG{qw(__WARN__ __DIE__)} = (\&warned, \&died);
sub f { warn "w"; die "d" }
START(); eval { f() };
