#!/usr/bin/perl
# A Mojolicious application with two leaks. It prints its address, and serves until it is killed.

use v5.36;

use Mojolicious::Lite;
use Mojo::Server::Daemon;

get '/stock' => sub ($c) { $c->render( json => { map { ( "sku$_" => $_ ) } 1 .. 50 } ) };

get '/visit' => sub ($c) {
    push @{ $c->app->{visits} }, $c->req->headers->clone;
    $c->render( text => 'welcome' );
};

get '/later' => sub ($c) {
    $c->stash( retry => sub { return $c->render( text => 'again' ) } );
    $c->render( text => 'soon' );
};

app->log->level('fatal');
my $daemon = Mojo::Server::Daemon->new( app => app, listen => ['http://127.0.0.1'], silent => 1 )->start;
STDOUT->autoflush;
say 'http://127.0.0.1:', $daemon->ports->[0];
Mojo::IOLoop->recurring( 0.05 => sub { } );
Mojo::IOLoop->start;
