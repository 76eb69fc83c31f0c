# want: from=1/1 to=1/1
# trace: +from -from/goto +to/goto -to
# note: return(from), then entry(to)
sub START { 1 }
sub to { 1 }
sub from { goto &to }
START(); from();
