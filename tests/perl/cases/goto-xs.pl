# want: from=3/3 sum=3/3
# trace: +from -from/goto +xs:sum/goto -xs:sum
# trace: +from -from/goto +xs:sum/goto -xs:sum
# trace: +from -from/goto +xs:sum/goto -xs:sum
# note: return(from), then the XS pair
sub START { 1 }
use List::Util ();
sub from { goto &List::Util::sum }
START(); from(1,2) for 1..3;
