# trace: loading +hook -hook loaded done=0
sub START { 1 }
my %code = ("A.pm" => "for (1) { eval { 1 }; return 1 } die");
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); require A;
