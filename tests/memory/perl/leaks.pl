#!/usr/bin/perl
# Hides the leak of that name under twenty times as much garbage.
#
# Usage: leaks.pl LEAK [wait]
#
# With "wait", it leaks a little, reads a line, leaks more, and then idles until it is killed.
# The comment at the end of a line is how the tests find that line.

## no critic (ProhibitMultiplePackages)
use v5.36;

package Session {
    sub new ( $class, %fields ) { return bless {%fields}, $class }
}

package Cache {
    my %seen;

    sub get ($key) {
        return $seen{$key} //= "the answer to $key";    # memo
    }
}

package Bus {
    sub new ($class) { return bless { subscribers => [] }, $class }

    sub subscribe ( $self, $callback ) {
        push @{ $self->{subscribers} }, $callback;
        return;
    }
}

package main;

use Scalar::Util qw(weaken);
use Time::HiRes  qw(sleep);

our ( @OPEN, $LOG );    ## no critic (ProhibitPackageVars)
my $bus = Bus->new;

sub family ($round) {
    my $parent = Session->new( children => [], notes => 'n' x 300 );    # cycle
    push @{ $parent->{children} }, { parent => $parent };
    return $parent;
}

sub counter () {
    my @history;
    return sub ($round) { push @history, "round $round" };              # captured
}

my $count = counter();
my %leaks = (
    global => sub ($round) {
        push @OPEN, Session->new( id => $round, token => "hunter2-$round" );    # global
    },
    memo     => sub ($round) { Cache::get("hunter2_$round") },
    closures => sub ($round) {
        my $payload = 'p' x 100;
        $bus->subscribe( sub { return $payload . $round } );                    # closures
    },
    cycle    => \&family,
    captured => $count,
    string   => sub ($round) { $LOG .= "round $round of hunter2 went well, as did the last\n" },    # string
    none     => sub ($round) { weaken family($round)->{children}[0]{parent} },
);

sub litter ($round) {
    for my $piece ( 1 .. 10 ) {
        my $session = Session->new( id => $piece, token => 't' x 200 );    # garbage
        my $list    = [ $round, $piece, 'l' x 200 ];
    }
    return;
}

sub work ( $leak, $first, $last ) {
    for my $round ( $first .. $last ) {
        litter($round);
        $leak->($round);
    }
    return;
}

sub nap () { return [ sleep 0.01 ] }

my ( $name, $waits ) = @ARGV;
my $leak = $leaks{$name} or die "no such leak: $name\n";
work( $leak, 1, 2000 );
if ($waits) {
    STDOUT->autoflush;
    say 'ready';
    readline STDIN;
}
work( $leak, 2001, 12_000 );
say 'done' if $waits;
nap() while $waits;
