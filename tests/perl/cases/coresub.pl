# want: lc=1/1
# want-package: CORE
# note: &CORE::lc: CvSTART is not a COP
sub START { 1 }
my $c = \&CORE::lc;
START(); $c->("A"); print "survived\n";
