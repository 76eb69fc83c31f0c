package Bench;

# What the parts of `compare` share: the samplers, the processes that they watch, and the table of results.

use v5.36;

use Exporter   qw(import);
use File::Temp qw(tempdir);
use IPC::Open2 qw(open2);
use JSON::PP   qw(decode_json);
use List::Util qw(sum0);

use Support qw(slurp spawn top_srcdir);

our @EXPORT_OK = qw(cpu_seconds ours rbspy row scratch start stop worker);

my $scratch = tempdir( CLEANUP => 1 );
my %running;

sub scratch ($name) { return "$scratch/$name" }

sub start (@command) {
    open my $log, '>>', scratch('log') or die "cannot write a log: $!\n";
    my $pid = spawn( undef, $log, @command );
    close $log;
    return $running{$pid} = $pid;
}

# Signal 0 only waits.
sub stop ( $signal, @pids ) {
    local $? = $?;
    kill $signal, @pids;
    waitpid delete $running{$_}, 0 for @pids;
    return;
}

END { stop( 'TERM', keys %running ) }

# Of all the threads of a process that still runs.
sub cpu_seconds ($pid) {
    return sum0( map { ( split ' ', slurp($_) )[0] } glob "/proc/$pid/task/*/schedstat" ) / 1e9;
}

# Starts deep.pl or deep.rb. Returns its pid, and functions that give it work and wait for the result.
sub worker ($program) {
    my $pid = open2( my $answers, my $orders, $program->{command}->@*,
        top_srcdir() . "/bench/profile/deep.$program->{suffix}" );
    return $running{$pid} = $pid, sub ($calls) { say {$orders} int $calls }, sub () { split ' ', readline $answers };
}

# A sampler's `command` takes a pid and a rate. Afterwards `read` gives its samples, and the weight of each function.
sub ours () {
    my $probesmith = $ENV{PROBESMITH} // top_srcdir() . '/_build/probesmith';
    return {
        name    => 'profile',
        command => sub ( $pid, $rate ) { ( $probesmith, qw(profile -p), $pid, '--rate', $rate, '-o', scratch('r.json') ) },
        read    => sub () {
            my $profile = decode_json( slurp( scratch('r.json') ) );
            return sum0( $profile->{tree}{cpu_samples}->@* ),
                { map { $_->{name} => $_->{total_cpu_ns} } $profile->{functions}->@* };
        },
    };
}

sub rbspy (@options) {

    # It refuses any release that is newer than itself, though all of one minor version are laid out alike.
    my @fixed = ( qw(--force-version 3.3.8 --raw-file), scratch('raw.gz'), '--file', scratch('folded') );
    return {
        name    => join( ' ', 'rbspy', @options ),
        command => sub ( $pid, $rate ) {
            ( $ENV{RBSPY}, qw(record --silent --on-cpu --format collapsed -p), $pid, '-r', $rate, @fixed, @options );
        },
        read => sub () {
            my ( $samples, %weights );
            for ( split /\n/, slurp( scratch('folded') ) ) {
                my ( $stack, $count ) = /\A(.*) (\d+)\z/ or next;
                $samples += $count;
                $weights{$_} += $count for $stack =~ /(?:\A|[;#])(\w+) - /g;
            }
            return $samples, \%weights;
        },
    };
}

# Prints a figure, and returns whether it is past its limit.
sub row ( $name, $format, $figure, $limit = undef, $remark = '' ) {
    my $over = defined $limit && $figure > $limit;
    printf "  %-36s %12s  %-18s %s\n", $name, sprintf( $format, $figure ),
        defined $limit ? sprintf( "limit $format", $limit ) : '', $over ? "EXCEEDED $remark" : $remark;
    return $over ? 1 : 0;
}

1;
