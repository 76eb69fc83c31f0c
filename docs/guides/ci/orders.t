use strict;
use warnings;
use Test::More;

# A stand-in for a database. With N_PLUS_ONE set, the page asks it once for each order.
sub DB::Handle::query { my @ids = @_; return map { +{ id => $_ } } @ids }

sub Shop::orders_page {
    my @orders = DB::Handle::query( 1 .. 24 );
    my @ids    = map { $_->{id} } @orders;
    my @customers = $ENV{N_PLUS_ONE} ? map { DB::Handle::query($_) } @ids : DB::Handle::query(@ids);
    return scalar @customers;
}

is( Shop::orders_page(), 24, 'each order has its customer' ) for 1 .. $ENV{PAGES} // 3;
done_testing;
