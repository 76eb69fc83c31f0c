# Each block is 64 fresh pages, too few for a huge page. load touches its own after index_rows returns.
use strict;
use warnings;

my @blocks;

sub index_rows {
    vec( $blocks[@blocks], 64 * 4096 - 1, 8 ) = 1 for 1 .. 8;
    return;
}

sub load {
    index_rows();
    vec( $blocks[@blocks], 64 * 4096 - 1, 8 ) = 1 for 1 .. 32;
    return;
}

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
load();
vec( $blocks[@blocks], 64 * 4096 - 1, 8 ) = 1 for 1 .. 16;
