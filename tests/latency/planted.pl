# A thousand quick requests, of which one is slow for the cause that is named.
# It prints what its own clocks say of that one: wall time, and CPU time, in nanoseconds.
package Shop;

use strict;
use warnings;
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC CLOCK_THREAD_CPUTIME_ID);

my $cause = Shop->can(shift);

sub nap {
    sleep 1;
    return;
}

sub crunch {
    my $sum = 0;
    $sum += $_ for 1 .. 200_000;
    return $sum;
}

sub spin {
    my $finish = clock_gettime(CLOCK_THREAD_CPUTIME_ID) + 0.5;
    crunch() while clock_gettime(CLOCK_THREAD_CPUTIME_ID) < $finish;
    return;
}

sub call {
    my ( undef, $env ) = @_;
    $cause->() if $env->{PATH_INFO} eq '/slow';
    return scalar keys %$env;
}

sub clocks {
    return map { clock_gettime($_) } CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID;
}

for my $number ( 0 .. 1000 ) {
    my @before = clocks();
    Shop->call( { PATH_INFO => $number == 600 ? '/slow' : '/quick' } );
    printf "%d %d\n", map { 1e9 * ( $_ - shift @before ) } clocks() if $number == 600;
}
