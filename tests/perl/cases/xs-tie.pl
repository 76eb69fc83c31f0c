# trace: +xs:decode die -xs:decode/unwind
# note: an XS method on a stack that has no context at all
sub START { 1 }
sub T::TIESCALAR { bless [], "T" } *T::STORE = \&utf8::decode;
tie my $t, "T";
START(); eval { $t = 1 };
