# want: sum=1/1 encode=1/1
# trace: +xs:sum -xs:sum +xs:encode -xs:encode
# sub: List::Util sum ListUtil.c 0
# note: on the XS probes
sub START { 1 }
use List::Util ();
START(); List::Util::sum(1,2); my $s="a"; utf8::encode($s);
