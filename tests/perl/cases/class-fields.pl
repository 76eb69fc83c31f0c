# want: new=1/1 m=1/1 __ANON__=2/2
# want-package: P
# note: `new` is XS; the field initialiser and ADJUST are anonymous subs
# needs: 5.38
sub START { 1 }
use feature 'class'; no warnings;
class P { field $x :param = 1; ADJUST { $x++ } method m { $x } }
START(); P->new->m; print "survived\n";
