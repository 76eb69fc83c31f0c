# blocked.pl CASE: writes what caller() says to the file "expected", and blocks on that same line.
use strict;
use warnings;
use utf8;
use List::Util qw(first);

## no critic (ProhibitStringyEval, ProhibitNoWarnings, ProhibitNoStrict, RequireBriefOpen)

sub witness {
    my $text = "==\n";
    for ( my $level = 0 ; my ( undef, $file, $line ) = caller $level ; $level++ ) {
        my $sub = ( caller $level + 1 )[3] // '(top level)';
        utf8::encode($sub);
        $text .= "$sub\t$file\t$line\n";
    }
    open my $out, '>>', 'expected' or die "expected: $!";
    print {$out} $text;
    close $out or die "expected: $!";
    syswrite STDOUT, "ready\n";
    return 1;
}

sub block { return witness() && sysread STDIN, my $byte, 1 }

sub descend {
    my $depth = shift;
    no warnings 'recursion';
    return $depth ? descend( $depth - 1 ) : block();
}

sub by_blocking { return block() }
sub jump        { goto &block }
sub AUTOLOAD    { return block() }

sub Held::TIESCALAR { return bless [], shift }
sub Held::FETCH     { return block() }
sub Held::DESTROY   { return block() }

my %cases = (
    read   => \&block,
    deep   => sub { descend(10_000) },
    goto   => sub { jump() },
    names  => sub { eval 'sub Café::crème { block() } sub Shop::日本 { Café::crème() } Shop::日本()' or die $@ },
    method => sub { main->missing },
    tie    => sub { tie my $held, 'Held'; return "$held" },
    destroy => sub { my $held = bless [], 'Held'; undef $held; return },
    callback => sub { first { block() } 1 },
    regex    => sub { 'a' =~ /a(?{ block() })/ },
    sort_sub => sub { my @sorted = sort by_blocking 1, 2 },
    sort     => sub {
        my @sorted = sort {
            my $unused = $a;
            witness() && sysread STDIN, my $byte, 1;
        } 1, 2;
    },
    eval => sub {
        eval {
            my $unused = 1;
            eval "\n\nblock(); 1" or die $@;
        } or die $@;
    },
    begin  => sub { eval 'BEGIN { block() } 1' or die $@ },
    require => sub {
        local @INC = sub { \"1;\nmain::block();" };
        require Blocking;
    },
    signal => sub {
        local $SIG{USR1} = sub { block() };
        kill USR1 => $$;
        sleep;
    },
    lexical => sub {
        my sub hidden { return block() }
        hidden();
    },
    deleted => sub {
        my $sub = eval 'package Gone; sub f { main::block() } \&f' or die $@;
        delete $main::{'Gone::'};
        $sub->();
    },

    # The statement in the block is optimised away, and only the op tree has its line.
    branch => sub {
        if (@ARGV) {

            block();
        }
    },
    try => sub {
        eval 'use feature "try"; no warnings; try { block() } catch ($e) { } 1' or block();
    },
    threads => sub {
        require threads;
        threads->create( sub { } );
        for my $depth ( 1, 2 ) {
            my $size = -s 'expected' || 0;
            threads->create( sub { descend($depth) } );
            threads->yield while ( -s 'expected' || 0 ) == $size;
        }
        block();
    },
);

$cases{ $ARGV[0] }->();
