# want: a=1/1 b=1/1 c=1/1
# trace: +a +b +c die -c/unwind -b/unwind -a/unwind
# note: the returns carry the unwinding flag
sub START { 1 }
sub c { die "x\n" } sub b { c() } sub a { b() }
START(); eval { a() };
