# trace: +f +handler -handler +fatal die -fatal/unwind die -f/unwind
# note: Perl catches the exception of a handler and throws it again
sub START { 1 }
sub handler { 1 } sub fatal { die "x\n" } @SIG{qw(USR1 USR2)} = (\&handler, \&fatal);
sub f { kill USR1 => $$; kill USR2 => $$; sleep 60 }
START(); eval { f() };
