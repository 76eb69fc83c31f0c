package Bench;

# What the benchmarks share: the samplers, the processes that they watch, and the table of results.

use v5.36;

use Exporter   qw(import);
use File::Temp qw(tempdir);
use IPC::Open2 qw(open2);
use JSON::PP   qw(decode_json);
use List::Util qw(sum0);

use Support qw(slurp spawn top_srcdir);

our @EXPORT_OK = qw(cpu_seconds median ours rbspy row scratch side_by_side start stop worker);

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
    local $? = 0;
    kill $signal, @pids;
    waitpid delete $running{$_}, 0 for @pids;
    return;
}

END { stop( 'TERM', keys %running ) }

# Of all the threads of a process that still runs.
sub cpu_seconds ($pid) {
    return sum0( map { ( split ' ', slurp($_) )[0] } glob "/proc/$pid/task/*/schedstat" ) / 1e9;
}

sub median (@figures) {
    return ( sort { $a <=> $b } @figures )[ @figures / 2 ];
}

# Runs PROGRAM twice at once on one core, the second as TRACER's command, and returns the CPU seconds that each
# prints last. A virtual machine's speed drifts by more than a tracer costs, and this way it drifts for both alike.
sub _pair_of_runs ( $tracer, $program ) {
    my @pinned = ( 'taskset', '-c', ( slurp('/proc/self/status') =~ /^Cpus_allowed_list:.*\b(\d+)$/m )[0], @$program );
    my @runs   = map { [ scratch("side-$_"), $_ ? ( @$tracer, '--' ) : (), @pinned ] } 0, 1;
    my @pids;
    for my $run (@runs) {
        my ( $file, @command ) = @$run;
        open my $output, '>', $file or die "cannot write $file: $!\n";
        push @pids, spawn( undef, $output, @command );
        close $output;
    }
    waitpid $_, 0 for @pids;
    return map { ( slurp( $_->[0] ) =~ /^([\d.]+)$/mg )[-1] // die "no time was printed by @$program\n" } @runs;
}

# The medians, over so many pairs of runs, of the ratio of traced to untraced time, and of the untraced time.
sub side_by_side ( $tracer, $program, $rounds ) {
    my @pairs = map { [ _pair_of_runs( $tracer, $program ) ] } 1 .. $rounds;
    return median( map { $_->[1] / $_->[0] } @pairs ), median( map { $_->[0] } @pairs );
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
