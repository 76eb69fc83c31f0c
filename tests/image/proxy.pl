#!/usr/bin/env perl
# proxy.pl ARCHIVE SECURITY: a proxy on a free loopback port, which it prints. It sends whoever gives a
# password and asks for .../debian or .../debian-security on to those two mirrors.
use strict;
use warnings;
use IO::Socket::INET;

my %mirror = ( debian => shift, 'debian-security' => shift );
my $server = IO::Socket::INET->new( LocalAddr => '127.0.0.1', Listen => 5 ) or die "listen: $!\n";
STDOUT->autoflush(1);
print $server->sockport, "\n";

local $SIG{PIPE} = 'IGNORE';
local $/ = "\r\n\r\n";
while ( my $client = $server->accept ) {
    my $request = <$client> // next;
    my ( $archive, $path ) = $request =~ m{^GET \S+?/(debian(?:-security)?)(/\S+)};
    my $answer = $archive && $request =~ /^Proxy-Authorization:/m ? "302 Found\r\nLocation: $mirror{$archive}$path" : '403 Forbidden';
    print {$client} "HTTP/1.1 $answer\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
}
