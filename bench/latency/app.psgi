# A request that does little but make the framework's own calls, which is the worst case for a span's neighbours.
use Mojolicious::Lite -strict;

get '/basket' => sub { shift->render( json => { items => [ 1 .. 10 ] } ) };

app->start('psgi');
