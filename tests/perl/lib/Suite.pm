package Suite;

# Perl's own test suite: running it in a copy of a build tree, and reading its log.

use v5.36;

use Carp     qw(croak);
use Cwd      qw(abs_path);
use Exporter qw(import);

use Interpreter;
use Support qw(capture must spawn);

our @EXPORT_OK = qw(copy_tree differences extensions parse_log run_suite);

# With PRESET, the copy has every probe turned on.
sub copy_tree ( $from, $to, $preset ) {
    must( 'rm', '-rf', $to, "$to.part" );
    must( 'cp', '-a', "$from/.", "$to.part" );
    must( 'ln', '-sf', '../perl', "$to.part/t/perl" );
    Interpreter::preset_semaphores( Interpreter->new("$to.part/perl")->library ) if $preset;
    rename "$to.part", $to or croak "cannot rename $to.part: $!";
    return;
}

# Some tests use the network if there is one, so where we may, we leave them only loopback.
sub _offline () {
    my @unshare = ( qw(unshare --net sh -c), 'ip link set lo up && exec "$@"', 'sh' );
    return capture( @unshare, 'true' )->{status} ? () : @unshare;
}

# These decide which files the suite has.
sub extensions ($tree) {
    my $top = abs_path($tree);
    return must( 'env', "--chdir=$top", "LD_LIBRARY_PATH=$top", qw(./perl -Ilib -V:extensions) );
}

# Runs TESTS, which are named as in the log, or all of them. Writes the harness's output to LOG.
# The harness is the command of TRACER, which is a list of words and may be empty.
sub run_suite ( $tree, $log, $jobs, $tracer, @tests ) {
    my $top = abs_path($tree);
    delete local @ENV{ grep {/^(?:PERL|HARNESS_|MAKE|MFLAGS$|CI$)/} keys %ENV };
    local @ENV{qw(LD_LIBRARY_PATH PERL_SKIP_TTY_TEST TEST_JOBS)} = ( $top, 1, $jobs );

    # Otherwise lib/charnames.t draws a different number of cases each time.
    local $ENV{PERL_TEST_CHARNAMES_SEED} = 1;

    unlink $log;
    open my $output, '>', $log or croak "cannot write $log: $!";
    my $pid = spawn( undef, $output, _offline(), 'env', "--chdir=$top/t", @$tracer, './perl', 'harness', @tests );
    close $output;
    waitpid $pid, 0;
    return;
}

# Returns {files => {NAME => VERDICT}, tests => COUNT}, or nothing if the run did not finish.
# A verdict is "ok", "skipped", or "failed" with the status and the numbers of the failed tests.
sub parse_log ($text) {
    my ( $file_count, $tests ) = $text =~ /^Files=(\d+), Tests=(\d+),.*\nResult: /m or return;
    my ( $progress, $summary ) = split /^Test Summary Report\n/m, $text, 2;

    # Other tests' diagnostics can come before a name, and between it and its verdict.
    my %files;
    while ( $progress =~ m{((?:\.\./)?(?:[\w-]+/)+[\w.+-]+\.(?:t|pl)) \.{2,}( skipped)?}g ) {
        $files{$1} = $2 ? 'skipped' : 'ok';
    }
    for my $entry ( split /^(?=\S)/m, $summary // '' ) {
        my ( $name, $status ) = $entry =~ /\A(\S+)\s+\(Wstat: (\d+)/ or next;
        my ($numbers) = $entry =~ /Failed tests?:\s+([-\d,\s]+)/;
        next if !$status && !$numbers && $entry !~ /Parse errors/;    # only a TODO passed
        $files{$name} = join ' ', "failed: status $status", $numbers ? ( 'tests', split ' ', $numbers ) : ();
    }
    croak 'the log names ' . keys(%files) . " of its $file_count files" if keys %files != $file_count;
    return { files => \%files, tests => $tests };
}

# The names of the files whose verdicts differ between two runs.
sub differences ( $one, $other ) {
    my %names = ( $one->{files}->%*, $other->{files}->%* );
    return grep { ( $one->{files}{$_} // '' ) ne ( $other->{files}{$_} // '' ) } sort keys %names;
}

1;
