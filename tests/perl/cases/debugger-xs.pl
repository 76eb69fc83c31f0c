# trace: +xs:sum -xs:sum
sub START { 1 }
use List::Util ();
*DB::DB = \&List::Util::sum;
START(); $DB::trace = 1;
BEGIN { $^P = 0x02 } $DB::trace = 0;
