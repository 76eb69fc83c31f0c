# want: r=1001/1001 warned=1/1
sub START { 1 }
use warnings; sub warned { 1 } $SIG{__WARN__} = \&warned;
sub r { $_[0] and r($_[0] - 1) }
START(); r(1000);
