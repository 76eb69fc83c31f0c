package Thrower;

use strict;
use warnings;
use Carp;

sub refuse {
    croak 'refused';
}

1;
