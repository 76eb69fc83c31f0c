# trace: loading +hook -hook +BEGIN loading +hook -hook loaded done=0 -BEGIN loaded +f -f done=0
sub START { 1 }
my %code = ("A.pm" => "use B1 (); f(); 1", "B1.pm" => "1"); sub f { 1 }
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); require A; require A;
