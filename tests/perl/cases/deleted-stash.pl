# want: __ANON__=1/1
# note: package must not be a dangling pointer
sub START { 1 }
my $c = eval 'package Gone; sub f { 1 } \&f';
delete $::{'Gone::'};
my @fill = map { +{ a => 1 } } 1..1000;
START(); $c->();
