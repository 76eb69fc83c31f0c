# want: a=1/1 b=1/1
# trace: +a +b -b/unwind -a/unwind
sub START { 1 }
sub b { exit 0 } sub a { b() }
START(); a();
