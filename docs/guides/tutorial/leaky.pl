# The tutorial's leaking Mojolicious application. Each of its two pages keeps something for good.
use Mojolicious::Lite -signatures;

my @VISITS;

get '/visit' => sub ($c) {
    push @VISITS, $c->req->headers->clone;
    $c->render( text => 'welcome' );
};

get '/later' => sub ($c) {
    $c->stash( retry => sub { $c->render( text => 'again' ) } );
    $c->render( text => 'soon' );
};

app->start;
