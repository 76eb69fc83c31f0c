#!/usr/bin/perl
# Built with the configuration of Debian 12's perl, ours runs Debian's XS modules, which were
# compiled without our patches. One of them, Devel::NYTProf, is the oracle for our counts.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/../lib";

use Config;
use File::Find qw(find);
use File::Temp qw(tempdir);
use Test::More;

use Interpreter;
use Nesting qw(by_program is_entry nesting_faults trace);
use Oracle  qw(probe_counts profiler_counts);
use Programs qw(real_programs);
use Recorder;
use Support qw(build_perl);

my @packages = qw(libcoro-perl libdevel-nytprof-perl libfuture-asyncawait-perl
    liblist-moreutils-xs-perl libscope-upper-perl);
BAIL_OUT("this needs Debian 12, and: apt-get install @packages")
    if $^V ne 'v5.36.0' || system "dpkg-query --status @packages >/dev/null";
Recorder::need_tracing();

# All that Debian gave Configure, but for where things are installed and how Configure is run.
my $places = qr/^-D(?:\w*prefix|\w*(?:lib|arch)|\w*man\d\w+|libperl|mksymlinks)(?:=|$)|^-[^DU]/;
my @flags  = grep { !/$places/ } map { $Config{"config_arg$_"} } 1 .. $Config{config_argc};
my $ours   = Interpreter->new( build_perl( 'debian-5.36', 'perl@5.36.0', '--', @flags ) );

my @directories = @Config{qw(vendorarchexp archlibexp)};
my @debian      = map {"-I$_"} @directories, @Config{qw(vendorlibexp privlibexp)};

my @modules;
for my $directory (@directories) {
    my $add = sub { push @modules, s{/}{::}gr for $File::Find::name =~ m{/auto/(.*)/[^/]+\.so$} };
    find( $add, "$directory/auto" );
}
my %perls = ( idle => $ours, preset => $ours->preset_copy );
my $dir   = tempdir( CLEANUP => 1 );
local @ENV{qw(PERL_DL_NONLAZY NYTPROF)} = ( 1, "file=$dir/unused" );
my $tried = 0;
for my $module ( sort @modules ) {
    my @load = ( @debian, '-e', "require $module" );
    if ( Interpreter->new($^X)->run(@load)->{status} ) {
        note "$module does not load on its own in Debian's perl either";
        next;
    }
    is_deeply [ map { $_->run(@load)->{status} } values %perls ], [ 0, 0 ], "$module loads";
    $tried++;
}
cmp_ok $tried, '>', 20, "Debian's modules were tried";

# Modules that run callbacks, or move the interpreter's stacks about.
my @users = (
    [
        'use List::MoreUtils::XS; sub cb { 0 } &List::MoreUtils::XS::firstidx(\&cb, 1, 2)',
        '+xs:firstidx +cb/callback -cb/callback +cb/callback -cb/callback -xs:firstidx'
    ],
    [
        'use Scope::Upper qw(unwind); sub f { unwind(1, Scope::Upper::SUB()); die } f()',
        '+xs:unwind -xs:unwind -f'
    ],
    [
        'use Future; use Future::AsyncAwait; my $f = Future->new; async sub f { await $f; leaf() }'
            . ' sub leaf { 1 } my $r = f(); $f->done',
        '-f +done'
    ],
);
my $coro = 'use Coro; sub f { cede for 1 .. 3 } $_->join for map async(\&f), 1, 2';

my $traced   = $ours->private_copy;
my %programs = real_programs($ours);
my $recorder = Recorder->start( [ $traced, Recorder::call_probes(), qw(loading-file load-done phase-change) ] );
is $traced->run( @debian, '-e', $_ )->{status}, 0, "runs: $_" for ( map { $_->[0] } @users ), $coro;
$traced->run( @debian, $programs{$_}->@* ) for sort keys %programs;
my @recordings = by_program( $recorder->stop );

for my $user (@users) {
    my $events = shift @recordings;
    is_deeply [ nesting_faults(@$events) ], [], 'nests';
    like trace(@$events), qr/\Q$user->[1]\E/, $user->[1];
}
is trace( grep { ( $_->{name} // '' ) eq 'f' } ( shift @recordings )->@* ), '+f +f -f -f',
    'each coroutine has frames of its own';

for my $name ( sort keys %programs ) {
    my $events = shift @recordings;
    is_deeply [ nesting_faults(@$events) ], [], "$name: no return is mismatched";

    my ( $probes, $hidden ) = probe_counts(@$events);
    note "$name: NYTProf cannot see $hidden->{$_} calls: $_" for sort keys %$hidden;
    my $profiler = profiler_counts( $ours, @debian, $programs{$name}->@* );
    my %subs     = ( %$probes, %$profiler );
    my @differences =
        map  { "$_: " . ( $probes->{$_} // 0 ) . ', but NYTProf says ' . ( $profiler->{$_} // 0 ) }
        grep { ( $probes->{$_} // 0 ) != ( $profiler->{$_} // 0 ) } sort keys %subs;
    my $calls = 0;
    $calls += $_ for values %$profiler;
    cmp_ok $calls, '>', 500, "$name: NYTProf saw its calls";
    is_deeply \@differences, [], "$name: $calls calls of " . keys(%subs) . ' subs, as NYTProf counts'
        or diag join "\n", @differences;
}

done_testing;
