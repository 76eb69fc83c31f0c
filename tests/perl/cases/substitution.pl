# trace: +f +leaf -leaf +leaf -leaf -f
# note: leaves from within s///e
sub START { 1 }
sub leaf { 1 } sub f { (my $s = "aaa") =~ s/a/leaf(); return if $::n++; "b"/ge }
START(); f();
