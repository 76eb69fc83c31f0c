# trace: +f die -f/unwind
# note: dies in entersub, with the context already pushed
sub START { 1 }
sub f { 1 } my $f = \&f;
START(); eval { $f->() = 1 };
