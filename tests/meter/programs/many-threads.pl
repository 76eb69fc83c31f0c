# needs: threads
# Threads that take over the lanes of earlier ones, and compile subs of their own.
use strict;
use warnings;

use threads;

sub leaf { return 1 }

sub run {
    my ($number) = @_;
    leaf() for 1 .. 3;
    return eval( "\n" x ( $number % 7 ) . 'sub { leaf() }' )->();    ## no critic (ProhibitStringyEval)
}

threads->create( \&run, $_ )->join for 1 .. 60;
$_->join for map { threads->create( \&run, $_ ) } 1 .. 8;
