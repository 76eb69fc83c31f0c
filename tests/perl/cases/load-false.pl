# trace: loading +hook -hook loaded done=1 die loading +hook -hook loaded done=0
# note: only require wants a true value
sub START { 1 }
my %code = ("A.pm" => "0");
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); eval { require A }; do "A.pm";
