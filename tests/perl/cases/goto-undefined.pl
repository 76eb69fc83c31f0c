# trace: +from die -from/unwind
sub START { 1 }
sub from { goto &nowhere }
START(); eval { from() };
