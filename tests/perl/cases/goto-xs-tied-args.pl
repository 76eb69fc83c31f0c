# trace: +from -from/goto +FETCHSIZE die -FETCHSIZE/unwind
# note: dies after "from" has returned, while its context is still there
sub START { 1 }
sub T::TIEARRAY { bless [], "T" } sub T::FETCHSIZE { die "x\n" } tie my @t, "T";
sub from { *_ = \@t; goto &utf8::encode }
START(); eval { &from };
