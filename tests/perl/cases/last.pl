# want: a=1/1 b=1/1
# trace: +a -a/unwind +b -b/unwind
# note: last/goto LABEL out of a sub
sub START { 1 }
no warnings; sub a { last } sub b { goto OUT }
START(); for (1) { a() } b(); OUT: 1;
