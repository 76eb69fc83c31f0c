#!/usr/bin/perl
# In real programs every entry has its return, at the right depth.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use Test::More;

use Interpreter;
use Nesting qw(by_program is_entry nesting_faults);
use Programs qw(real_programs);
use Recorder;

Recorder::need_tracing();
my $idle     = Interpreter->under_test;
my $perl     = $idle->private_copy;
my %programs = real_programs($idle);

my $recorder = Recorder->start( [ $perl, grep { $_ ne 'op-entry' } Recorder::all_probes() ] );
my %runs       = map { $_ => $perl->run( $programs{$_}->@* ) } sort keys %programs;
my @recordings = by_program( $recorder->stop );

for my $name ( sort keys %programs ) {
    my @events = ( shift @recordings )->@*;
    subtest $name => sub {
        is $runs{$name}{status}, 0, 'succeeds';
        is $runs{$name}{output}, $idle->run( $programs{$name}->@* )->{output}, 'prints the same';
        cmp_ok scalar( grep { is_entry($_) } @events ), '>', 500, 'makes many calls';
        is_deeply [ nesting_faults(@events) ], [], 'nests';
    };
}

done_testing;
