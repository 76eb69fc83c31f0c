# Calls and returns without pause, through different subs at the same depth: see impossible.jq.
use strict;
use warnings;

my $count = 0;

sub red {    # in red
    return $count++;    # in red
}

sub blue {    # in blue
    for my $i ( 1, 2 ) { $count += $i }    # in blue
    return;                                # in blue
}

sub doomed { die "caught\n" }    # in doomed

sub warm {    # in warm
    red();                       # in warm, calls red
    return eval { doomed() };    # in warm (eval), calls (eval) doomed
}

sub cold {    # in cold
    my $depth = shift;             # in cold
    cold( $depth - 1 ) if $depth;  # in cold, calls cold
    return blue();                 # in cold, calls blue
}

sub ordered { return $a <=> $b }    # in ordered

syswrite STDOUT, "ready\n";    # in top
while (1) {                    # in top
    warm();                    # in top, calls warm
    cold(1);                   # in top, calls cold
    my @sorted = sort ordered 2, 1;    # in top, calls ordered
}
