# trace: +__ANON__ +leaf -leaf -__ANON__
sub START { 1 }
sub leaf { 1 } my $f = sub { *__ANON__ = *named; leaf() };
START(); $f->();
