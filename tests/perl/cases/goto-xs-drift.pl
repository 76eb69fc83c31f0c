# want: main_loop=1/1 wrap=100/100 blessed=100/100 leaf=100/100
# note: a shadow stack must not grow with each goto &xs
sub START { 1 }
use Scalar::Util ();
sub wrap { goto &Scalar::Util::blessed } sub leaf { 1 }
sub main_loop { for (1..100) { wrap(1); leaf() } }
START(); main_loop();
