# Usage: shares.pl CPU-SECONDS. Prints how its own clock divides that time among three subs.
# The first runs just after a sleep, when a busy scheduler favours it.
use strict;
use warnings;
use Time::HiRes qw(clock_gettime sleep CLOCK_THREAD_CPUTIME_ID);

my $text = 'abcdefghijklmnopqrstuvwxyz' x 4000;

sub add { return shift() + shift() }

sub eager {
    my $i = 0;
    $i++ while $i < 50_000;
    return;
}

sub chatty {
    my $i = 0;
    $i = add( $i, 1 ) while $i < 20_000;
    return;
}

sub quiet {
    my $vowels = 0;
    $vowels += $text =~ tr/aeiou// for 1 .. 40;
    return;
}

my %subs  = ( eager => \&eager, chatty => \&chatty, quiet => \&quiet );
my %spent = map { $_ => 0 } keys %subs;
while ( $spent{eager} + $spent{chatty} + $spent{quiet} < $ARGV[0] ) {
    sleep 0.002;
    for my $name (qw(eager chatty quiet)) {
        my $start = clock_gettime(CLOCK_THREAD_CPUTIME_ID);
        $subs{$name}->();
        $spent{$name} += clock_gettime(CLOCK_THREAD_CPUTIME_ID) - $start;
    }
}
printf qq({"eager": %f, "chatty": %f, "quiet": %f}\n), @spent{qw(eager chatty quiet)};
