# trace: +xs:PI -xs:PI +xs:E -xs:E
# want-package: main
# note: a constant sub is XS, and is called only where it is not inlined
sub START { 1 }
sub PI () { 3 } eval "sub E () { 2 } 1" or die;
START(); my $x = PI; $x = &PI; $x = main->E;
