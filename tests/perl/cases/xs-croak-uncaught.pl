# trace: +f +xs:encode die -xs:encode/unwind -f/unwind
sub START { 1 }
sub f { utf8::encode() }
START(); f();
