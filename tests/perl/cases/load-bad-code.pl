# trace: loading +hook -hook done=1 die loading +hook -hook die done=1
sub START { 1 }
my %code = ("A.pm" => 'my $x; 1 = $x');
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); eval { require A }; do "A.pm";
