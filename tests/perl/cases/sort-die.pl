# trace: +by/callback die -by/unwind/callback +xs:encode/callback die -xs:encode/unwind/callback
sub START { 1 }
sub by { die "x\n" }
START(); eval { my @x = sort by 2, 1 }; eval { my @x = sort utf8::encode 2, 1 };
