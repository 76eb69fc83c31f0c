# Prints how two system calls end while a child exits, whose SIGCHLD is ignored by default.
use strict;
use warnings;
use POSIX  ();
use Socket qw(AF_UNIX SOCK_STREAM SOL_SOCKET SO_RCVTIMEO);
use Time::HiRes qw(sleep);

sub later {
    my ( $seconds, $deed ) = @_;
    return if fork;
    sleep $seconds;
    $deed->() if $deed;
    return POSIX::_exit(0);
}

local $| = 1;
if (@ARGV) {
    print "ready\n";
    sleep 0.02 until -e $ARGV[0];
}

socketpair my $near, my $far, AF_UNIX, SOCK_STREAM, 0 or die "socketpair: $!\n";
setsockopt $near, SOL_SOCKET, SO_RCVTIMEO, pack 'q2', 600, 0;
later(0.1);
later( 0.4, sub { syswrite $far, 'hi' } );
print 'read: ', sysread( $near, my $text, 2 ) // $!, "\n";

pipe my $out, my $in or die "pipe: $!\n";
later(0.1);
later( 0.4, sub { close $in; 1 while sysread $out, my $chunk, 65_536 } );
print 'write: ', syswrite( $in, 'x' x 1e6 ) // $!, "\n";
close $in;
1 while wait > 0;
