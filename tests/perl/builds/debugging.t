#!/usr/bin/perl
# The opposite of the default build: unthreaded, static and with assertions.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/../lib";

use Test::More;

use Support qw(build_perl capture);

build_perl( 'debugging', 'perl', qw(--static --keep -- -Uusethreads -DDEBUGGING -Doptimize=-O1) );

# Under CI=true, a test that would be skipped fails.
local @ENV{qw(PROBESMITH_TEST_PERL CI)} = qw(debugging true);
for my $test (qw(arguments attach cases exception extension programs preset)) {
    my $run = capture( 'prove', "$Bin/../$test.t" );
    is $run->{status}, 0, "$test.t" or diag $run->{output};
}

done_testing;
