# trace: +f loading +hook -hook loaded done=0 -f
# ignore: ::(BEGIN|import)$
# note: Perl itself asks for this module, on a stack of its own
sub START { 1 }
my %code = ("PerlIO.pm" => "sub PerlIO::import { } 1"); sub f { open my $in, "<:nonesuch", $0 }
sub hook { my $code = $code{ $_[1] } // return; \$code } @INC = \&hook;
START(); f();
