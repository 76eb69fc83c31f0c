#!/usr/bin/perl
# Runs each program in cases/ under bpftrace. cases/README explains their headers.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use Test::More;

use Interpreter;
use Nesting qw(by_program is_entry is_return nesting_faults trace);
use Recorder;
use Support qw(slurp);

Recorder::need_tracing();
my $idle = Interpreter->under_test;
chdir "$Bin/cases" or die "cannot enter $Bin/cases: $!\n";

sub read_case ($file) {
    my %case = ( file => $file );
    my $text = slurp($file);
    push $case{$1}->@*, $2 while $text =~ /\G# ([\w-]+): (.*)\n/g;
    my @unknown = grep { !/^(?:file|want|trace|want-package|sub|ignore|needs|note)$/ } keys %case;
    die "$file has an unknown header: @unknown\n" if @unknown;
    die "$file expects nothing\n" if !$case{want} && !$case{trace};
    return \%case;
}

sub is_runnable ($case) {
    return !grep { $_ eq 'threads' ? !$idle->config('useithreads') : $idle->config('version') < s/\./.0/r }
        ( $case->{needs} // [] )->@*;
}

# The events after START() has returned, less those that the case ignores.
sub observed ( $case, @events ) {
    my %before;
    while ( my $event = shift @events ) {
        $before{$event} = $event;
        last if is_return($event) && $event->{name} eq 'START';
    }
    my $ignore = $case->{ignore} ? qr/$case->{ignore}[0]/ : qr/(?!)/;
    return grep { !$before{ $_->{entry} // '' } }
        grep    { !defined $_->{name} || "$_->{package}::$_->{name}" !~ $ignore }
        grep    { $_->{probe} ne 'phase-change' } @events;
}

sub check ( $case, $output, @all ) {
    is_deeply [ nesting_faults(@all) ], [], 'every entry has its return';
    my @events = observed( $case, @all );
    my @calls  = grep { defined $_->{name} } @events;

    if ( $case->{want} ) {
        my ($n) = $output =~ /^N=(\d+)$/m;
        my %counts;
        ( $counts{ $_->{name} } //= [ 0, 0 ] )->[ is_entry($_) ? 0 : 1 ]++ for @calls;
        is_deeply [ sort map {"$_=$counts{$_}[0]/$counts{$_}[1]"} keys %counts ],
            [ sort split ' ', $case->{want}[0] =~ s{=N/N}{=$n/$n}r ], 'counts'
            or diag explain \%counts;
    }
    is trace(@events), "@{ $case->{trace} }", 'trace' if $case->{trace};

    my %packages = map { $_->{package} => 1 } @calls;
    is_deeply [ keys %packages ], $case->{'want-package'}, 'package' if $case->{'want-package'};

    my %subs = map { ( "@$_{qw(package name file line)}" => 1 ) } @calls;
    ok $subs{$_}, $_ or diag explain [ keys %subs ] for ( $case->{sub} // [] )->@*;
    return;
}

# With the others off, a probe fires as often, and says the same but for the depth.
sub summary ( $probe, @events ) {
    return [
        sort map {s/0x\w+/ADDRESS/r}
        map      { join ' ', map { $_ // '' } @$_{qw(package name file line flags status)} }
        grep     { $_->{probe} eq $probe } @events
    ];
}

my @cases = grep { is_runnable($_) } map { read_case($_) } glob '*.pl';
cmp_ok scalar @cases, '>', 60, 'the cases were found';
my @alone = ( Recorder::call_probes(), qw(die exception loading-file loaded-file load-done) );
my %perls = map { $_ => $idle->private_copy } 'all', @alone;

my $recorder = Recorder->start( [ $perls{all}, grep { $_ ne 'op-entry' } Recorder::all_probes() ],
    map { [ $perls{$_}, $_, 'phase-change' ] } @alone );
for my $case (@cases) {
    $case->{runs}{$_} = $perls{$_}->run( $case->{file} ) for 'all', @alone;
}
my @programs = by_program( $recorder->stop );
is scalar @programs, @cases * ( 1 + @alone ), 'every program was recorded' or BAIL_OUT('lost');

# Alone, sub-return can only use the name that a sub has by then.
my %is_renamed = map { ( "$_.pl" => 1 ) } qw(delete-running local-anon-name rename-running);

for my $case (@cases) {
    my %events = map { $_ => shift @programs } 'all', @alone;
    subtest $case->{file} => sub {
        my $untraced = $idle->run( $case->{file} );
        is $untraced->{status} & 127, 0, 'no crash';
        is_deeply [ map { @$_{qw(status output)} } values $case->{runs}->%* ],
            [ ( @$untraced{qw(status output)} ) x ( 1 + @alone ) ], 'behaves as it does untraced';

        check( $case, $untraced->{output}, $events{all}->@* );

        for my $probe (@alone) {
            my @both = map { summary( $probe, $events{$_}->@* ) } $probe, 'all';
            @both = map { [ scalar @$_ ] } @both if $is_renamed{ $case->{file} };
            is_deeply $both[0], $both[1], "$probe alone";
        }
    };
}

done_testing;
