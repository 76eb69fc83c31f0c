# Nesting, unwinding and goto. serve is entered before the tracer attaches.
use strict;
use warnings;

sub check  { die "bad input\n" }
sub parse  { return check() }
sub render { return 1 }
sub reply  { goto &render }
sub handle { eval { parse() }; return reply() }

sub serve {
    syswrite STDOUT, "ready\n";
    sysread STDIN, my $go, 1;
    return handle();
}

serve();
render();
