# want: AUTOLOAD=1/1 __ANON__=2/2
# trace: +AUTOLOAD -AUTOLOAD/goto +__ANON__/goto -__ANON__ +__ANON__ -__ANON__
# note: the usual install-and-goto idiom
sub START { 1 }
sub AUTOLOAD { no strict 'refs'; *$AUTOLOAD = sub { 1 }; goto &$AUTOLOAD }
START(); foo(); foo();
