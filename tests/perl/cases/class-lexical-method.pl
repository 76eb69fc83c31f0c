# want: new=1/1 __ANON__=1/1 m=1/1 hidden=1/1
# needs: 5.42
sub START { 1 }
use feature 'class'; no warnings;
class P { my method hidden { 1 } method m { $self->&hidden } }
START(); P->new->m;
