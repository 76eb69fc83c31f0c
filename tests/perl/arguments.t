#!/usr/bin/perl
# What die, the load probes, phase-change and op-entry pass, and how strings are made fit.

use v5.36;

use FindBin qw($Bin);
use lib "$Bin/lib";

use File::Temp qw(tempdir);
use Test::More;

use Interpreter;
use Nesting qw(by_program);
use Recorder;
use Support qw(spew);

Recorder::need_tracing();
my $perl = Interpreter->under_test->private_copy;
my $ops  = $perl->private_copy;
my $tail = $perl->private_copy;

my $dir = tempdir( CLEANUP => 1 );
chdir $dir or die "cannot enter $dir: $!\n";
spew( 'Good.pm',      "1;\n" );
spew( 'Meddles.pm',   "BEGIN { \$::name = 'x' x 1000 } 1;\n" );
spew( "caf\xe9.pl",   "1;\n" );
spew( 'Throws.pm',    "\ndie qq{thrown\\n};\n" );

my %FIELDS = (
    'die'          => [qw(message file line)],
    'loading-file' => ['file'],
    'loaded-file'  => ['file'],
    'load-done'    => [qw(file status)],
    'phase-change' => [qw(old new)],
    'sub-entry'    => [qw(file line)],
);

# PROBE, PROGRAM, and the arguments of each event.
my @checks = (
    [ die => qq{eval { die "one\\n" };\neval { die "two" }}, "one\n|-e|1", "two at -e line 2.\n|-e|2" ],
    [ die => 'die "uncaught\n"',                             "uncaught\n|-e|1" ],
    [ die => 'my $x = 0; eval { 1 / $x }', "Illegal division by zero at -e line 1.\n|-e|1" ],
    [ die => 'sub never { 1 / 0 } eval { die "ran\n" }', "ran\n|-e|1" ],
    [ die => 'eval { die [] }; eval { die bless {}, "E" }', 'ARRAY(ADDRESS)|-e|1', 'E=HASH(ADDRESS)|-e|1' ],
    [
        die => 'package E { use overload q{""} => sub { exit 9 } } eval { die bless [], "E" }',
        'E=ARRAY(ADDRESS)|-e|1'
    ],
    [ die => '$SIG{__DIE__} = sub { die "new\n" }; eval { die "old\n" }', "new\n|-e|1" ],
    [ die => 'eval { die "\x{263a}\xe9\n" }',                             "\xe2\x98\xba\xc3\xa9\n|-e|1" ],
    [ die => 'eval { die "\xc3\xa9 \xe9\0\n" }',                          "\xc3\xa9 \xc3\xa9\xef\xbf\xbd\n|-e|1" ],
    [
        die => 'eval { require Throws }',
        "thrown\n|Throws.pm|2", "thrown\nCompilation failed in require at -e line 1.\n|-e|1"
    ],
    [ die => 'eval q{ my $x = 1 1 }' => qr/^syntax error at \(eval 1\) line 1[^&]*\z/ ],

    [ 'loading-file' => 'require Good; require Good; do "Good.pm"; require 5', 'Good.pm', 'Good.pm' ],
    [ 'loaded-file'  => '$::name = "Meddles.pm"; require $::name',             'Meddles.pm' ],
    [ 'load-done'    => '$::name = "Meddles.pm"; require $::name',             'Meddles.pm|0' ],
    [ 'load-done'    => 'do "caf\xe9.pl"; eval { require None }', "caf\xc3\xa9.pl|0", 'None.pm|1' ],

    [ 'phase-change' => 'eval { die } for 1, 2', 'CONSTRUCT|START', 'START|RUN', 'RUN|DESTRUCT' ],
    [
        'phase-change' => 'CHECK { } INIT { eval { die } } END { }',
        qw(CONSTRUCT|START START|CHECK CHECK|INIT INIT|RUN RUN|END END|DESTRUCT)
    ],

    [ 'sub-entry' => qq{#line 7 "caf\xe9"\nsub f { 1 } f()}, "caf\xc3\xa9|7" ],
    [ 'sub-entry' => '&{ \&CORE::lc }("A")',                 '|0' ],
);

# Whatever bytes or characters a message has, the probe passes UTF-8.
my $random = <<'END';
srand 1;
my @pieces = ( ( map { chr } 0, 0x41, 0x7f .. 0x82, 0xa0, 0xbf .. 0xc3, 0xe0, 0xed, 0xf0, 0xf4, 0xff ) );
for my $round ( 1 .. 2000 ) {
    my @from = ( @pieces, $round % 2 ? () : map { chr } 0x100, 0xd800, 0xffff, 0x10ffff, 0x110000 );
    eval { die join( '', map { $from[ rand @from ] } 1 .. rand 7 ) . "\n" };
}
END

my $recorder = Recorder->start( [ $perl, sort keys %FIELDS ], [ $ops, 'op-entry', 'phase-change' ],
    [ $tail, 'die+4090', 'sub-entry+4090', 'phase-change' ] );
$perl->run( '-I.', '-e', $_->[1] ) for @checks;
$perl->run( '-e', $random );
$ops->run( '-e', 'chop $ARGV[0]; @ARGV = sort { lc $a } @ARGV', 'a', 'b' );
$tail->run( '-e', <<'END' );
eval { die 'x' x 4094 . "\n" };
eval { die 'x' x 9000 };
eval { die 'x' x 4093 . "\x{263a}" };
*{ 'x' x 4090 . "\xe9" x 9 } = sub { 1 };
*__ANON__ = *{ 'x' x 4090 . "\xe9" x 9 };
__ANON__();
END
my @recordings = by_program( $recorder->stop );
is scalar @recordings, @checks + 3, 'every program was recorded';

for my $check (@checks) {
    my ( $probe, $code, @expected ) = @$check;
    my @got = map { join( '|', @$_{ $FIELDS{$probe}->@* } ) =~ s/0x\w+/ADDRESS/r }
        grep { $_->{probe} eq $probe } ( shift @recordings )->@*;
    my $name = "$probe: " . $code =~ s/[^ -~]|#/ /gr;
    if ( ref $expected[0] ) { like join( '&', @got ), $expected[0], $name }
    else                    { is_deeply \@got, \@expected, $name }
}

my @messages = map { $_->{message} // () } ( shift @recordings )->@*;
my $character = qr/[\x01-\x7f] | [\xc2-\xdf][\x80-\xbf]
    | (?: \xe0[\xa0-\xbf] | [\xe1-\xec\xee\xef][\x80-\xbf] | \xed[\x80-\x9f] ) [\x80-\xbf]
    | (?: \xf0[\x90-\xbf] | [\xf1-\xf3][\x80-\xbf] | \xf4[\x80-\x8f] ) [\x80-\xbf]{2}/x;
is scalar( grep {/\A$character*\n\z/} @messages ), 2000, 'random messages arrive whole, as UTF-8';

like join( ' ', map { $_->{name} // () } ( shift @recordings )->@* ),
    qr/^enter nextstate aelemfast schop nextstate .* sort gvsv lc .*leave$/,
    'op-entry fires before every op, also in an inner run loop';

is_deeply [ map { $_->{message} // $_->{name} // () } ( shift @recordings )->@* ],
    [ "xxxx\n", 'xxxxx', 'xxx', "\xc3\xa9" x 2 ],
    'a string is cut at 4095 bytes, between characters';

chdir '/';
done_testing;
