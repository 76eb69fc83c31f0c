# Perl and XS subs, left by return and by die. serve is entered before the tracer attaches.
use strict;
use warnings;

sub parse  { return utf8::is_utf8('text') }
sub reject { die "rejected\n" }

sub serve {
    syswrite STDOUT, "ready\n";
    sysread STDIN, my $go, 1;
    parse() for 1 .. 100;
    eval { reject() } for 1 .. 7;
    return;
}

serve();
