# Subs, globs and stashes whose memory is used again at once, each under another name.
use strict;
use warnings;

use Sub::Util qw(set_subname);

sub closure {
    my ($value) = @_;
    return sub {$value};
}

sub compile {
    my ($text) = @_;
    return eval $text || die $@;    ## no critic (ProhibitStringyEval)
}

for my $number ( 1 .. 300 ) {
    closure($number)->();
    set_subname( "Renamed::a_name_with_${number}_in_the_middle", closure($number) )->();
    set_subname( "Package${number}::same",                       closure($number) )->();
    delete $::{"Package${number}::"};
    compile('sub { 1 }')->();
    compile( "\n" x $number . 'no warnings; sub again { 1 } again()' );
    compile("package Gone$number; use constant VALUE => $number; sub one { 1 } one(); &VALUE");
    delete $::{"Gone${number}::"};
}

my $twice = sub {1};
set_subname( $_, $twice )->() for qw(first second third first);
