# Does each kind of work $ARGV[0] times, and prints how often Perl itself says that packages changed.
## no critic (ProhibitNoWarnings, ProhibitStringyEval)
use strict;
use warnings;
use mro;
use Thrower;

sub Shape::area { return 1 }

sub redefine {
    my ($value) = @_;
    no warnings 'redefine';
    *Shape::area = sub { $value };    # method
    return;
}

sub reparent {
    push @Child::ISA, 'Shape';    # isa
    return;
}

sub alias {
    my ($value) = @_;
    no warnings qw(redefine once);
    *Shape::twin = sub { $value };    # global
    return;
}

sub match {
    my ( $changing, $steady, $compiled ) = @_;
    my $found = 'item1' =~ /item$changing/;    # regex
    $found += 'item1' =~ /item$steady/;        # reused
    $found += 'item1' =~ $compiled;            # precompiled
    return $found;
}

sub evaluate {
    my $value = eval 'qr/inside/';                  # eval
    $value = eval 'BEGIN { die "early\n" } 1 +';    # misparsed
    return $value;
}

sub refuse {
    local $SIG{__DIE__} = sub { die "wrapped: @_" };
    return eval {
        eval { Thrower::refuse(); 1 } or die $@;    # exception
    };
}

{
    no warnings 'once';
    *Other::twin = *Shape::twin;
}
my %before = map { $_ => mro::get_pkg_gen($_) } qw(Shape Child);
for my $index ( 1 .. $ARGV[0] ) {
    redefine($index);
    reparent();
    alias($index);
    match( $index % 2, 1, qr/item/ );
    evaluate();
    refuse();
}
print join( q{ }, map { mro::get_pkg_gen($_) - $before{$_} } qw(Shape Child) ), "\n";
