# trace: +old +xs:set_subname -xs:set_subname -old +new -new
# note: a return has the name of its entry
sub START { 1 }
use Sub::Util ();
sub old { Sub::Util::set_subname("Other::new", $_[0]) if @_ } my $f = \&old;
START(); $f->($f); $f->();
