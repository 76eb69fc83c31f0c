#!/usr/bin/perl
# The comparison of suite runs must not take a failure for a pass.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use Test::More;

use Suite qw(differences parse_log);

my $log = <<'END';
op/sub.t ............... ok
# Failed test 3 - noise at op/die.t line 9
op/die.t ...............
Failed 3/9 subtests
op/fork.t .............. skipped: no fork
re/pat.t ............... ok
../lib/crash.t .........
No subtests run
../lib/plan.t ..........
Failed 1/2 subtests
../cpan/A-B/t/todo.t ... ok

Test Summary Report
-------------------
op/die.t            (Wstat: 0 Tests: 9 Failed: 3)
  Failed tests:  3,
                7-8
../lib/crash.t      (Wstat: 11 (Signal: SEGV) Tests: 0 Failed: 0)
  Non-zero wait status: 11
../lib/plan.t       (Wstat: 0 Tests: 1 Failed: 0)
  Parse errors: Bad plan.  You planned 2 tests but ran 1.
../cpan/A-B/t/todo.t (Wstat: 0 Tests: 2 Failed: 0)
  TODO passed:   2
Files=7, Tests=30,  1 wallclock secs
Result: FAIL
END

my $results = parse_log($log);
is_deeply $results,
    {
    tests => 30,
    files => {
        'op/sub.t'             => 'ok',
        'op/die.t'             => 'failed: status 0 tests 3, 7-8',
        'op/fork.t'            => 'skipped',
        're/pat.t'             => 'ok',
        '../lib/crash.t'       => 'failed: status 11',
        '../lib/plan.t'        => 'failed: status 0',
        '../cpan/A-B/t/todo.t' => 'ok',
    }
    },
    'every kind of verdict';

is parse_log( $log =~ s/^Result.*//mr ), undef, 'an unfinished run has no results';
ok !eval { parse_log( $log =~ s/Files=7/Files=8/r ) }, 'a file that the log does not name is an error';

is_deeply [ differences( $results, parse_log( $log =~ s/7-8/7-9/r =~ s/sub\.t/new.t/r ) ) ],
    [qw(op/die.t op/new.t op/sub.t)], 'other failures, and other files, are differences';

done_testing;
