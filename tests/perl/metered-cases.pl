# metered-cases.pl PROBESMITH FOLDER: check this very Perl's counts for each case in FOLDER, with the meter.
# `probesmith build --series` runs it, so it needs no privilege, no tracer and no recent Perl.
# cases.t checks the order and the arguments of the events too.

use strict;
use warnings;

use Config;
use File::Temp ();
use JSON::PP   ();

my ( $probesmith, $folder ) = @ARGV;
chdir $folder or die "cannot enter $folder: $!\n";
local $ENV{PERL_HASH_SEED} = 1;

sub slurp {
    my ($path) = @_;
    open my $file, '<:raw', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; <$file> };
    close $file;
    return $text;
}

# The exit status and the standard output of a command.
sub outcome {
    my (@command) = @_;
    open my $pipe, '-|', 'sh', '-c', 'exec "$@" 2>/dev/null </dev/null', 'sh', @command or die "cannot run sh: $!\n";
    my $output = do { local $/ = undef; <$pipe> };
    close $pipe;
    return "status $?\n$output";
}

# How often each sub is called, by the case's header.
sub wanted_calls {
    my ( $text, $output ) = @_;
    my ($n) = $output =~ /^N=(\d+)$/m;
    if ( my ($want) = $text =~ /^# want: (.*)/m ) {
        return map { $_ eq 'N' ? $n : $_ } $want =~ m{([^ ]+)=(\w+)/}g;
    }
    my %calls;
    $calls{$_}++ for map {m{(?:^| )\+(?:xs:)?([^ /]+)}g} $text =~ /^# trace: (.*)/mg;
    return %calls;
}

# The outcome of a program under the meter, and its calls of each sub that IGNORE does not match.
sub metered {
    my ( $program, $ignore ) = @_;
    my $recording = File::Temp->new( SUFFIX => '.json' );
    my $outcome   = outcome( $probesmith, qw(calls --via meter --no-time -o), "$recording", '--', $^X, $program );
    die "$program could not be traced\n" if !-s "$recording";
    my %calls;
    for my $function ( @{ JSON::PP->new->decode( slurp("$recording") )->{functions} } ) {
        $calls{ $function->{name} } += $function->{calls} if "$function->{package}::$function->{name}" !~ $ignore;
    }
    return $outcome, %calls;
}

# A header describes only what follows START(), so the calls of a copy that ends there are taken away.
sub calls_before_start {
    my ( $text, $ignore ) = @_;
    my $copy = File::Temp->new( SUFFIX => '.pl' );
    print {$copy} $text =~ s/\bsub START \{/sub START { kill 9, \$\$;/r;
    close $copy or die "cannot write $copy: $!\n";
    my ( undef, %calls ) = metered( "$copy", $ignore );
    return %calls;
}

sub problem {
    my ( $case, $text ) = @_;
    my $ignore   = $text =~ /^# ignore: (.*)/m ? qr/$1/ : qr/(?!)/;
    my $untraced = outcome( $^X, $case );
    return 'it crashes' if $? & 127;
    my ( $traced, %calls ) = metered( $case, $ignore );
    return 'it behaves otherwise when traced' if $traced ne $untraced;

    my %wanted = wanted_calls( $text, $untraced );
    my %before = calls_before_start( $text, $ignore );
    my %names  = ( %calls, %wanted );
    my @wrong;
    for my $name ( sort keys %names ) {
        my ( $got, $want ) = ( ( $calls{$name} // 0 ) - ( $before{$name} // 0 ), $wanted{$name} // 0 );
        push @wrong, "$name has $got calls, not $want" if $got != $want;
    }
    return join ', ', @wrong;
}

my $failed = 0;
for my $case ( glob '*.pl' ) {
    my $text = slurp($case);
    next if grep { $_ eq 'threads' ? !$Config{useithreads} : $] < s/\./.0/r } $text =~ /^# needs: (.*)/mg;
    my $problem = problem( $case, $text );
    print $problem ? "not ok - $case: $problem\n" : "ok - $case\n";
    $failed = 1 if $problem;
}
exit $failed;
