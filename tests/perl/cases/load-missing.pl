# trace: loading +hook -hook die done=1 loading +hook -hook done=1
sub START { 1 }
my %code;
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); eval { require A }; do "A.pm";
