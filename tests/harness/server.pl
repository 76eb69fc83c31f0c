#!/usr/bin/perl
# server.pl ROOT: serve files on a free loopback port. Prints the port, then each path asked for.
use strict;
use warnings;
use IO::Socket::INET;

my $root   = shift;
my $server = IO::Socket::INET->new( LocalAddr => '127.0.0.1', Listen => 5 ) or die "listen: $!\n";
STDOUT->autoflush(1);
print $server->sockport, "\n";

while ( my $client = $server->accept ) {
    local $/ = "\r\n\r\n";
    my ($path) = ( <$client> // q{} ) =~ m{^GET (\S+)} or next;
    $path =~ s/%([[:xdigit:]]{2})/chr hex $1/ge;
    print "$path\n";
    my ( $status, $body ) = ( '404 Not Found', q{} );
    if ( open my $file, '<:raw', "$root$path" ) {
        local $/ = undef;
        ( $status, $body ) = ( '200 OK', scalar <$file> );
        close $file;
    }
    print {$client} "HTTP/1.1 $status\r\nConnection: close\r\nContent-Length: ", length $body, "\r\n\r\n", $body;
}
