# watch makes its own calls after poll has returned, and after fail has died.
use strict;
use warnings;

my $parent;

sub poll { $parent = getppid for 1 .. 30; return }
sub fail { $parent = getppid;             die "failed\n" }

sub watch {
    poll();
    eval { fail() };
    $parent = getppid for 1 .. 20;
    return;
}

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
watch();
$parent = getppid for 1 .. 10;
