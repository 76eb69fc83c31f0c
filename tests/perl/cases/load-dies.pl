# trace: loading +hook -hook loaded +f die -f/unwind done=1 die
sub START { 1 }
my %code = ("A.pm" => "f(); 1"); sub f { die "x\n" }
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); eval { require A };
