# trace: +f -f
# want-package: Gone
sub START { 1 }
my $f = eval 'package Gone; sub f { delete $Gone::{f}; undef %Gone::; delete $::{"Gone::"} } \&f';
START(); $f->();
