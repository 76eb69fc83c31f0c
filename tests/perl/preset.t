#!/usr/bin/perl
# Perl's own core tests pass with every probe on. "make check-perl-matrix" runs the whole suite.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use File::Temp qw(tempdir);
use Test::More;

use Suite   qw(copy_tree parse_log run_suite);
use Support qw(probesmith skip_or_fail slurp);

my $name = $ENV{PROBESMITH_TEST_PERL} || 'perl';
my $tree = probesmith( qw(prefix --tree), $name )
    // skip_or_fail("needs a build tree; run: probesmith build $name --keep");

my $dir = tempdir( CLEANUP => 1 );
copy_tree( $tree, "$dir/tree", 1 );

# Left out are those that measure time, and the slowest, which repeat one operation on much data.
my $left_out = qr{^re/(?:uniprops|fold_grind|speed|pat_psycho)|_thr\.t$};
my @files    = grep { !/$left_out/ } map {s{.*/t/}{}r} glob "'$dir'/tree/t/{class,op,re}/*.t";
@files > 200 or BAIL_OUT('the test files were not found');

# It judges what the patches add to the manual.
push @files, 'porting/podcheck.t';

run_suite( "$dir/tree", "$dir/log", 2, [], @files );
my $log     = slurp("$dir/log");
my $results = parse_log($log) or BAIL_OUT("the suite did not finish:\n$log");

like $results->{files}{$_}, qr/^(?:ok|skipped)$/, "t/$_" for @files;
cmp_ok scalar( grep { $_ eq 'ok' } values $results->{files}->%* ), '>', 200, 'most files were not skipped';
diag $log =~ s/^.* ok\n//gmr if !Test::More->builder->is_passing;

done_testing;
