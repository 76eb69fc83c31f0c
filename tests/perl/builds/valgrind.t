#!/usr/bin/perl
# With every probe on, the cases touch no memory that they should not, and the probes leak none.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/../lib";

use File::Temp qw(tempdir);
use Test::More;

use Interpreter;
use Support qw(build_perl capture slurp);

my $perl = Interpreter->new( build_perl( 'perl', 'perl', '--keep' ) )->preset_copy;
my $dir  = tempdir( CLEANUP => 1 );

# Perl leaves its own memory to the system, so only that of the provider counts as a leak.
local $ENV{PERL_DESTRUCT_LEVEL} = 2;
for my $case ( map {s{.*/}{}r} glob "'$Bin'/../cases/*.pl" ) {
    my @valgrind = ( qw(valgrind --leak-check=full --errors-for-leak-kinds=none --num-callers=4),
        "--log-file=$dir/$case.%p" );
    my $run = capture( $perl->command_under( \@valgrind, "$Bin/../cases/$case" ) );
    my $log = join '', map { slurp($_) } glob "'$dir'/$case.*";
    my $is_clean = $log =~ /ERROR SUMMARY: 0/ && $log !~ /ERROR SUMMARY: [1-9]|dtrace/;
    ok $is_clean, $case or diag $log;
    is $run->{status}, $perl->run("$Bin/../cases/$case")->{status}, "$case ends as it does without valgrind";
}

done_testing;
