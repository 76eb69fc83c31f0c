# Recursion and unwinding. The tracer attaches inside attach, and inside an outer call of serve.
use strict;
use warnings;
use Time::HiRes qw(sleep);

sub walk {
    my ($levels) = @_;
    select undef, undef, undef, 0.02;    ## no critic (ProhibitSleepViaSelect): no callee
    return $levels > 1 && walk( $levels - 1 );
}

sub query { sleep 0.03; die "timed out\n" }
sub fetch { return query() }

sub attach {
    syswrite STDOUT, "ready\n";
    sysread STDIN, my $go, 1;
    return serve(0);
}

sub serve {
    my ($outer) = @_;
    return attach() if $outer;
    eval { fetch() };
    return walk(3);
}

serve(1);
