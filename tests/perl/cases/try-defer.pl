# want: f=1/1 g=1/1
# needs: 5.36
# trace: +f +g -g -f
# note: return inside try, defer block
sub START { 1 }
use feature qw(try defer); no warnings;
sub g { 1 } sub f { defer { g() } try { return 1 } catch ($e) { } }
START(); f();
