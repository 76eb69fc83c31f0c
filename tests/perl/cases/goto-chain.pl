# trace: +a -a/goto +b/goto -b/goto +a/goto -a/goto +b/goto -b
sub START { 1 }
my $n = 0; sub a { goto &b } sub b { for (1) { goto &a if !$n++ } }
START(); a();
