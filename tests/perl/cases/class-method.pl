# want: m=1/1
# sub: P m class-method.pl 7
# note: 5.38+: CvSTART is OP_METHSTART, not a COP
# needs: 5.38
sub START { 1 }
use feature 'class'; no warnings;
class P { method m { 1 } }
my $p = P->new;
START(); $p->m; print "survived\n";
