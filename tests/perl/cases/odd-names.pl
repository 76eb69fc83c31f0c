# want: café=1/1 a�b=1/1
# note: a Latin-1 name, and one with a NUL
sub START { 1 }
use Sub::Util ();
my $n; my @subs = map { Sub::Util::set_subname($_, sub { $n }) } "main::caf\xe9", "main::a\0b";
START(); $_->() for @subs;
