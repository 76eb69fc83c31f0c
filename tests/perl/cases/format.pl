# trace: +f +leaf -leaf -f
# note: a format is no sub
sub START { 1 }
sub leaf { 1 } sub f { write }
format STDOUT =
@<<
leaf()
.
START(); f();
