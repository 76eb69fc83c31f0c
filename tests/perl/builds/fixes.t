#!/usr/bin/perl
# Each fix to Perl's own provider can go upstream alone: with no other patch, it applies, compiles, links and runs.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/../lib";

use File::Temp ();
use Test::More;

use Interpreter;
use Support qw(build_kept capture must probesmith slurp);

my @releases = split ' ', $ENV{PERL_RELEASES} // '5.42.3';
my $jobs     = must('nproc') + 0;
delete @ENV{qw(MAKEFLAGS MFLAGS)};

sub succeeds ( $name, @command ) {
    my $run = capture(@command);
    return is( $run->{status}, 0, $name ) || diag $run->{output};
}

# miniperl has every file that the fixes touch, and is quick to make unoptimised.
sub check_alone ( $stock, $patch ) {
    my $tree = File::Temp->newdir;
    must( 'cp', '-a', "$stock/.", $tree );
    unlink "$tree/miniperl", "$tree/lib/buildcustomize.pl";
    return if !succeeds( 'applies', qw(patch -p1 --fuzz=0 --batch -d), $tree, '-i', $patch );
    return
        if !succeeds( 'builds', 'make', "-j$jobs", '-C', $tree, 'lib/buildcustomize.pl',
        'OPTIMIZE=-O0 -Werror=implicit-function-declaration' );

    Interpreter::preset_semaphores("$tree/miniperl");
    my $output = must( 'env', "--chdir=$tree/t", qw(../miniperl cmd/subval.t) );
    my ($planned) = $output =~ /^1\.\.(\d+)$/m;
    is scalar( () = $output =~ /^ok /mg ), $planned, 'runs with every probe on' or diag $output;
    return;
}

for my $release (@releases) {
    my $stock   = build_kept( $release, 'stock' )->{tree};
    my $patches = File::Temp->newdir;
    probesmith( 'patches', "perl\@$release", '--outdir', "$patches/new" );
    my @fixes = slurp("$patches/new/series") =~ /^(fix-\S+)/mg;
    ok scalar @fixes, "$release has fixes";
    subtest "$release: $_" => \&check_alone, $stock, "$patches/new/$_" for @fixes;
}

done_testing;
