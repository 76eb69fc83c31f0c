# want: spawn=1/1 CLONE=1/1 work=1/1 DESTROY=1/1
# ignore: ^(?!main::|O::)
# needs: threads
# note: CLONE and this DESTROY run in the new interpreter, but on the old thread
sub START { 1 }
use threads;
sub CLONE { 1 } sub O::DESTROY { $::n++ } sub work { $::o = bless [], "O"; 1 }
sub spawn { threads->create(\&work)->join }
START(); spawn();
