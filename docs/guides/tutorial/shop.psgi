# The tutorial's Perl application. One of its subs is slow, and /stuck never answers.
package Shop;

use strict;
use warnings;
use JSON::PP;
use Plack::Request;

my @PRODUCTS  = map { { sku => "P$_", cents => 100 + $_ } } 1 .. 20;
my $DISCOUNTS = join q{}, map {"P$_,@{[ $_ % 7 ]}\n"} 1 .. 500;
my $JSON      = JSON::PP->new->canonical;

sub discounts {
    return { map { split /,/ } split /\n/, $DISCOUNTS };
}

sub price {
    my $product = shift;
    return int $product->{cents} * ( 100 - discounts()->{ $product->{sku} } ) / 100;
}

sub catalogue {
    return $JSON->encode( { map { $_->{sku} => price($_) } @PRODUCTS } );
}

sub ask_warehouse {
    pipe my $answers, my $warehouse or die "pipe: $!";
    return scalar readline $answers;
}

sub respond {
    my $request = Plack::Request->new(shift);
    my $body    = $request->path eq '/stuck' ? ask_warehouse() : catalogue();
    return [ 200, [ 'Content-Type' => 'application/json' ], [$body] ];
}

\&respond;
