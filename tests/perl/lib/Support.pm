package Support;

# Processes, files and skipping, for the tests of Perl's probes.

use v5.36;

use Carp           qw(croak);
use Cwd            qw(abs_path);
use Exporter       qw(import);
use File::Basename qw(dirname);
use POSIX          ();
use Time::HiRes    ();

our @EXPORT_OK =
    qw(build_kept build_perl capture must probesmith skip_or_fail slurp spawn spew top_srcdir tracer wait_until);

my $top_srcdir = abs_path( dirname(__FILE__) . '/../../..' );

sub top_srcdir () { return $top_srcdir }

sub slurp ($path) {
    open my $file, '<:raw', $path or croak "cannot read $path: $!";
    my $text = do { local $/ = undef; <$file> };
    close $file;
    return $text;
}

sub spew ( $path, $text ) {
    open my $file, '>:raw', $path or croak "cannot write $path: $!";
    print {$file} $text;
    close $file or croak "cannot write $path: $!";
    return;
}

# Starts COMMAND with OUTPUT as its standard output and error, and returns its pid.
sub spawn ( $input, $output, @command ) {
    my $pid = fork // croak "cannot fork: $!";
    return $pid if $pid;
    my $ready = ( $input ? open STDIN, '<&', $input : open STDIN, '<', '/dev/null' )
        && open( STDOUT, '>&', $output )
        && open( STDERR, '>&', $output );
    exec { $command[0] } @command if $ready;
    return POSIX::_exit(127);
}

# Runs COMMAND, and returns its pid, its wait status and all that it printed.
sub capture (@command) {
    pipe my $reader, my $writer or croak "cannot make a pipe: $!";
    my $pid = spawn( undef, $writer, @command );
    close $writer;
    my $output = do { local $/ = undef; <$reader> };
    waitpid $pid, 0;
    return { pid => $pid, status => $?, output => $output };
}

# The output of a COMMAND that has to succeed.
sub must (@command) {
    my $run = capture(@command);
    croak "failed: @command\n$run->{output}" if $run->{status};
    return $run->{output};
}

sub _probesmith () { return $ENV{PROBESMITH} // "$top_srcdir/_build/probesmith" }

# The words of a command of probesmith.
sub tracer (@arguments) { return _probesmith(), @arguments }

# Builds the perl called NAME unless it is up to date, and returns its executable.
sub build_perl ( $name, $spec, @options ) {
    system( _probesmith(), 'build', $spec, $name eq $spec ? () : ( '--name', $name ), @options ) == 0
        or croak "cannot build $name";
    return probesmith( 'prefix', $name ) . '/bin/perl';
}

# The "patched" or "stock" build of RELEASE: its executable, and its build tree.
sub build_kept ( $release, $kind ) {
    my $spec = "perl\@$release";
    my ( $name, @options ) = $kind eq 'stock' ? ( "$spec-stock", '--stock' ) : $spec;
    return { perl => build_perl( $name, $spec, @options, '--keep' ), tree => probesmith( qw(prefix --tree), $name ) };
}

# The one line that a subcommand prints, or undef if it fails.
sub probesmith (@arguments) {
    my $run = capture( _probesmith(), @arguments );
    return $run->{status} ? undef : $run->{output} =~ s/\n\z//r;
}

# CI has everything, so there a skip would hide a rotten test.
sub skip_or_fail ($reason) {
    croak "cannot be skipped under CI=true: $reason" if ( $ENV{CI} // '' ) eq 'true';
    say "1..0 # SKIP $reason";
    exit 0;
}

# The limit only stops a hang.
sub wait_until ( $what, $condition ) {
    my $deadline = time + 300;
    until ( $condition->() ) {
        croak "gave up waiting until $what" if time > $deadline;
        Time::HiRes::sleep(0.05);
    }
    return;
}

1;
