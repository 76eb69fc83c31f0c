# The tutorial's Mojolicious application. One line of its template is slow, and /stuck never answers.
use Mojolicious::Lite -strict;

my @PRODUCTS = map { { sku => "P$_", cents => 100 + $_ } } 1 .. 40;
my @ORDERS   = map { { sku => 'P' . ( 1 + $_ % 40 ) } } 1 .. 2000;
my %SOLD;
$SOLD{ $_->{sku} }++ for @ORDERS;

sub ask_warehouse {
    pipe my $answers, my $warehouse or die "pipe: $!";
    return scalar readline $answers;
}

get '/' => sub { shift->render( 'catalogue', products => \@PRODUCTS, orders => \@ORDERS, sold => \%SOLD ) };
get '/stuck' => sub { shift->render( text => ask_warehouse() ) };

app->start;
