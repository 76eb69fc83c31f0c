# trace: +f +xs:encode die -xs:encode/unwind -f/unwind +xs:encode die -xs:encode/unwind +f2 -f2
# note: the second eval is the innermost context, so nothing is unwound but the XS call
sub START { 1 }
sub f { utf8::encode() } sub f2 { 1 }
START(); eval { f() }; eval { utf8::encode() }; f2();
