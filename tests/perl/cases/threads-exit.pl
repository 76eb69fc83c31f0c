# want: work=1/1 quit=1/1
# ignore: ^(?!main::|O::)
# needs: threads
sub START { 1 }
use threads;
sub quit { threads->exit } sub work { quit() }
START(); threads->create(\&work)->join;
