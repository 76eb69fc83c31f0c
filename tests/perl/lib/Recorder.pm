package Recorder;

# Records probes with bpftrace. Attaching takes seconds, so one recorder serves many programs.

use v5.36;

use Carp       qw(croak);
use File::Temp ();
use POSIX      qw(WNOHANG);

use Support qw(capture skip_or_fail slurp spawn wait_until);

my @CALL      = qw(name:s file:s line:d package:s depth:d flags:d);
my %ARGUMENTS = (
    ( map { $_ => \@CALL } qw(sub-entry sub-return xs-entry xs-return) ),
    'die'          => [qw(message:s file:s line:d)],
    'exception'    => [qw(message:s file:s line:d)],
    'loading-file' => [qw(file:s)],
    'loaded-file'  => [qw(file:s)],
    'load-done'    => [qw(file:s status:d)],
    'phase-change' => [qw(new:s old:s)],
    'op-entry'     => [qw(name:s)],
);

sub all_probes () {
    my @probes = sort keys %ARGUMENTS;
    return @probes;
}
sub call_probes () { return qw(sub-entry sub-return xs-entry xs-return) }

sub need_tracing () {
    my ($capabilities) = slurp('/proc/self/status') =~ /^CapEff:\s*\w*(\w{8})$/m;
    skip_or_fail('tracing needs root')        if !( hex($capabilities) >> 21 & 1 );
    skip_or_fail('bpftrace is not installed') if capture(qw(bpftrace --version))->{status};
    return;
}

# bpftrace reads 63 bytes of a string. PROBE+N skips the first N bytes of its first argument.
sub _clause ( $library, $description ) {
    my ( $probe, $skip ) = split /\+/, $description;
    my ( @formats, @values );
    for my $argument ( $ARGUMENTS{$probe}->@* ) {
        my $type = substr $argument, -1;
        push @values,  sprintf $type eq 's' ? 'str(arg%d)' : 'arg%d', scalar @formats;
        push @formats, "%$type";
    }
    $values[0] = "str(arg0 + $skip)" if $skip;
    my $format = join '\x1f', '\x1e%llu', '%d', '%d', $probe, @formats;
    return sprintf qq{usdt:%s:perl:%s { printf("%s\\x1d", nsecs, pid, tid, %s); }\n},
        $library, $probe =~ s/-/__/r, $format, join ', ', @values;
}

# Each TARGET is [INTERPRETER, PROBE...]. Returns once every probe is attached.
sub start ( $class, @targets ) {
    my $program = qq{interval:ms:50 { printf("tick\\n"); }\n};
    for my $target (@targets) {
        my ( $perl, @probes ) = @$target;
        $program .= _clause( $perl->library, $_ ) for @probes;
    }

    my $self = bless { log => File::Temp->new, owner => $$ }, $class;
    local $ENV{BPFTRACE_PERF_RB_PAGES} = 16_384;
    $self->{pid} = spawn( undef, $self->{log}, qw(bpftrace -B none -e), $program );
    $self->_await_ticks(1);
    return $self;
}

# bpftrace prints nothing until it has attached every probe.
sub _await_ticks ( $self, $count ) {
    my $from = -s "$self->{log}" || 0;
    my $done = sub {
        my $ticks = () = substr( slurp("$self->{log}"), $from ) =~ /tick\n/g;
        return 1 if $ticks >= $count;
        return 0 if !waitpid $self->{pid}, WNOHANG;
        delete $self->{pid};
        croak 'bpftrace failed: ', slurp("$self->{log}");
    };
    wait_until( 'bpftrace has caught up', $done );
    return;
}

sub seen ( $self, $text ) { return index( slurp("$self->{log}"), $text ) >= 0 }

# Detaches, and returns the events in the order in which they happened.
sub stop ($self) {
    $self->_drain;
    $self->_detach;
    my $log = slurp("$self->{log}");
    croak "bpftrace: $1" if $log =~ /(Lost \d+ events)/;

    my @events;
    while ( $log =~ /\x1e([^\x1d]*)\x1d/g ) {
        my %event;
        ( @event{qw(time pid tid probe)}, my @values ) = split /\x1f/, $1, -1;
        @event{ map { substr $_, 0, -2 } $ARGUMENTS{ $event{probe} }->@* } = @values;
        push @events, \%event;
    }
    my @sorted = sort { $a->{time} <=> $b->{time} } @events;
    return @sorted;
}

# On a signal, bpftrace drops what it has yet to print. It has caught up once it prints only ticks.
sub _drain ($self) {
    do { $self->_await_ticks(3) } until slurp("$self->{log}") =~ /(?:tick\n){3}\z/;
    return;
}

# bpftrace can miss a signal.
sub _detach ($self) {
    my $pid = delete $self->{pid} or return;
    wait_until( 'bpftrace has gone', sub { kill 'INT', $pid; waitpid $pid, WNOHANG } );
    return;
}

sub DESTROY ($self) {
    local $? = 0;
    $self->_detach if $self->{owner} == $$;
    return;
}

1;
