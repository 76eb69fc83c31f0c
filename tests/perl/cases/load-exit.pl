# trace: +f loading +hook -hook loaded done=1 -f/unwind
sub START { 1 }
my %code = ("A.pm" => "exit 0"); sub f { require A }
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); f();
