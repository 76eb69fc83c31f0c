# want: f=2/2 leaf=4/4
# note: blocks from another scope, with return, and dying
sub START { 1 }
sub leaf { 1 } my $re = qr/a(?{ leaf(); return 1 })(??{ leaf(); die "x\n" if $::die; "b" })/;
sub f { "ab" =~ $re }
START(); f(); $::die = 1; eval { f() };
