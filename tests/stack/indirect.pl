# Like busy.pl, with calls whose code does not name the callee, and with XS: see impossible.jq.
use strict;
use warnings;
use List::Util qw(first sum);
use Scalar::Util qw(blessed);

my ( $warm, $cold, $object, $count ) = ( \&warm, \&cold, bless( [], 'main' ), 0 );

sub red  { return $count++ }    # in red
sub blue { return $count-- }    # in blue
sub warm { return red() }       # in warm, calls red
sub cold { return blue() }      # in cold, calls blue

sub both {    # in both
    $warm->();           # in both, calls warm
    return $cold->();    # in both, calls cold
}

sub guarded {    # in guarded
    $cold->();                       # in guarded, calls cold
    my $done = eval { $warm->() };   # in guarded (eval), calls (eval) warm
    return both();                   # in guarded, calls both
}

syswrite STDOUT, "ready\n";    # in top
while (1) {                    # in top
    $warm->();                           # in top, calls warm
    $cold->();                           # in top, calls cold
    $object->both;                       # in top, calls both
    $count = sum( 1, 2, 3 );             # in top sum, calls sum
    my $class = blessed $object;         # in top blessed, calls blessed
    $object->can('absent');              # in top can, calls can
    $object->guarded;                    # in top, calls guarded
    my $none = first { red() < 0 } 1, 2; # in top first __ANON__, calls first __ANON__ red
}
