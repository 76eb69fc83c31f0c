#!/usr/bin/perl
# XS built against the installed headers loads and is traced, and the provider compiles cleanly.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use File::Temp qw(tempdir);
use Test::More;

use Interpreter;
use Nesting qw(by_program nesting_faults trace);
use Recorder;
use Support qw(must spew top_srcdir);

Recorder::need_tracing();
my $perl = Interpreter->under_test->private_copy;
my $dir  = tempdir( CLEANUP => 1 );
my @cc   = ( ( map { split ' ', $perl->config($_) } qw(cc ccflags) ), '-isystem', $perl->headers );

spew( "$dir/provider.c", <<'END' );
#define PERL_CORE
#define PERL_IN_UTIL_C
#include "EXTERN.h"
#include "perl.h"
#include "dtrace_probes.c"
END
my @strict = qw(-O2 -Wall -Wextra -Wc++-compat -Wdeclaration-after-statement -Wshadow -Werror
    -Wno-unused-function);
is must( @cc, @strict, ( map { ( '-iquote', top_srcdir . "/providers/$_" ) } qw(perl meter) ),
    '-c', "$dir/provider.c", '-o', "$dir/provider.o" ), '',
    'the provider compiles without a warning';

my %variants = ( plain => [], PERL_CORE => ['-DPERL_CORE'] );
for my $variant ( sort keys %variants ) {
    must( @cc, ( map { split ' ', $perl->config($_) } qw(cccdlflags lddlflags) ),
        $variants{$variant}->@*, "$Bin/xs/Extension.c", '-o', "$dir/$variant.so" );
    unlike must( 'readelf', '--wide', '--syms', '--notes', "$dir/$variant.so" ), qr/dtrace|stapsdt|semaphore/,
        "a $variant extension holds nothing of the provider";
}

my @programs = (
    [
        'Extension::multicall(sub { leaf() }, 2)',
        '+xs:multicall' . ' +__ANON__/callback +leaf -leaf -__ANON__/callback' x 2 . ' -xs:multicall'
    ],
    [ 'Extension::leave_scope_and_call(\&leaf)', '+xs:leave_scope_and_call +leaf -leaf -xs:leave_scope_and_call' ],
    [ 'sub f { Extension::quit() } f()', '+f +xs:quit -xs:quit/unwind -f/unwind' ],
    [
        'for (1) { Extension::call(sub { last }) } leaf(); exit',
        '+xs:call +__ANON__ -__ANON__/unwind -xs:call/unwind +leaf -leaf'
    ],
    [
        'Extension::replace_run_loop(); Extension::multicall(sub { leaf() }, 2)',
        '+xs:replace_run_loop -xs:replace_run_loop +xs:multicall'
            . ' +leaf -leaf +__ANON__/callback -__ANON__/callback' x 2
            . ' -xs:multicall'
    ],
);
my $boot = <<'END';
sub leaf { 1 }
require DynaLoader;
my $library = DynaLoader::dl_load_file(shift, 0) or die DynaLoader::dl_error();
DynaLoader::dl_install_xsub('boot', DynaLoader::dl_find_symbol($library, 'boot_Extension'))->();
END

local $ENV{PERL_DL_NONLAZY} = 1;
my $recorder = Recorder->start( [ $perl, Recorder::call_probes(), 'phase-change' ] );
my @runs;
for my $variant ( sort keys %variants ) {
    push @runs, [ $variant, @$_, $perl->run( '-e', $boot . $_->[0], "$dir/$variant.so" ) ]
        for @programs;
}
my @recordings = by_program( $recorder->stop );

for (@runs) {
    my ( $variant, $code, $expected, $run ) = @$_;
    my $events = shift @recordings;
    subtest "$variant: $code" => sub {
        is "$run->{status}$run->{output}", '0', 'runs';
        is_deeply [ nesting_faults(@$events) ], [], 'nests';
        is trace(@$events) =~ s/.*-xs:boot //r, $expected, 'trace';
    };
}

done_testing;
