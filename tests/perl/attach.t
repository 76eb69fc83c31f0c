#!/usr/bin/perl
# Tracers that come and go while a program runs.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use File::Temp ();
use IO::Handle;
use Test::More;

use Interpreter;
use Nesting qw(trace);
use Recorder;
use Support qw(slurp spawn wait_until);

Recorder::need_tracing();
my $perl = Interpreter->under_test->private_copy;

# Starts a program, and returns once it waits in pause().
sub start ( $interpreter, $code ) {
    pipe my $reader, my $writer or die "cannot make a pipe: $!\n";
    $writer->autoflush;
    my $output = File::Temp->new;
    my $pause  = '$| = 1; sub pause { print "paused\n"; <STDIN> }';
    my $pid    = spawn( $reader, $output, $interpreter->command( '-e', "$pause $code" ) );
    my $child  = { pid => $pid, input => $writer, output => $output, pauses => 0 };
    await_pause($child);
    return $child;
}

sub await_pause ($child) {
    my $expected = "paused\n" x ++$child->{pauses};
    wait_until( 'the program pauses', sub { slurp("$child->{output}") eq $expected } );
    return;
}

sub resume ($child) {
    print { $child->{input} } "\n";
    return await_pause($child);
}

sub finish ($child) {
    close $child->{input};
    waitpid $child->{pid}, 0;
    return $?;
}

sub with_depths (@events) {
    return join ' ', map { trace($_) . ( $_->{depth} ? "\@$_->{depth}" : '' ) } @events;
}

my $child = start( $perl, <<'END' );
use List::Util ();
sub leaf { 1 }
sub T::TIESCALAR { bless [], 'T' }
sub T::FETCH { pause(); leaf() }
sub inner { tie my $t, 'T'; my $x = $t }
sub seen  { pause(); pause(); die "x\n" }
sub after { pause(); leaf(); pause() }
sub outer {
    inner();
    eval { &List::Util::first(\&seen, 1) };
    after();
}
outer();
END

my $recorder = Recorder->start( [ $perl, Recorder::call_probes() ] );
resume($child);
is with_depths( $recorder->stop ),
    '-pause@4 +leaf@4 -leaf@4 -FETCH@3 -inner@2 +xs:first@2 +seen/callback@3 +pause@4',
    'subs that were entered before the tracer came return at their true depth';

resume($child);
resume($child);
$recorder = Recorder->start( [ $perl, Recorder::call_probes() ] );
resume($child);
is finish($child), 0, 'the program survives';
is with_depths( $recorder->stop ), '-pause@3 +leaf@3 -leaf@3 +pause@3 -pause@3 -after@2 -outer@1',
    'the next tracer sees nothing of the calls that ended in between';

# This loop calls no sub and starts no run loop. Its waiting keeps the events few.
my $looping = Interpreter->under_test->private_copy;
$child = start( $looping,
    'print "paused\n"; vec( my $in, 0, 1 ) = 1; until ( select my $r = $in, undef, undef, 0.05 ) { $::n++ }' );

$recorder = Recorder->start( [ $looping, 'op-entry' ] );
wait_until( 'op-entry fires', sub { $recorder->seen('preinc') } );
is finish($child), 0, 'a loop survives op-entry';
like join( ' ', map { $_->{name} } $recorder->stop ), qr/preinc .*unstack .*sselect/,
    'op-entry starts firing in a loop that was already running';

done_testing;
