# trace: +outer +from -from/goto +xs:encode/goto die -xs:encode/unwind -outer/unwind
sub START { 1 }
sub from { goto &utf8::encode } sub outer { from() }
START(); eval { outer() };
