#!/usr/bin/perl
# The exception probe fires once for each exception, at its origin, with its summary.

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
my $idle = Interpreter->under_test;
my $perl = $idle->private_copy;

my $dir = tempdir( CLEANUP => 1 );
chdir $dir or die "cannot enter $dir: $!\n";
spew( 'Inner.pm',  "\ndie \$::thrown // 'inner';\n" );
spew( 'Outer.pm',  "use Inner;\n" );
spew( 'Guard.pm',  "sub G::DESTROY { eval { die 'late' } }\nmy \$guard = bless [], 'G';\n{ my \$g = \$guard; undef \$guard; die 'early' }\n" );
spew( 'False.pm',  "0;\n" );
spew( 'Syntax.pm', "1 1;\n" );

# NAME, PROGRAM, and the arguments of each event. In a program, | ends a line.
my @checks = (
    [ 'the same exception again is a new one', 'eval { die "a\n" } for 1, 2', ('a -e:1') x 2 ],
    [ 'an uncaught one',                       '|die "a"',                    'a -e:2' ],
    [ "one of Perl's",          'my $x = 0; eval { 1 / $x }',                'Illegal division by zero -e:1' ],
    [ 'one of an XS sub',       'eval { utf8::encode() }',                   'Usage: utf8::encode(sv) -e:1' ],
    [ 'a folded constant',      'sub never { 1 / 0 } die "a"',                       'a -e:1' ],
    [ 'a statement optimised away', 'if (!@ARGV) {||die "a" }',              'a -e:3' ],

    [ 'a handler that rethrows', '$SIG{__DIE__} = sub { die @_ };|eval { die "a" }',              'a -e:2' ],
    [ 'a handler that replaces', '$SIG{__DIE__} = sub { shift; die [] };|eval { die "a" }',       'a -e:2' ],
    [ 'a handler that returns',  '$SIG{__DIE__} = sub { 1 };|eval { die "a" }',                   'a -e:2' ],
    [ 'a handler that exits',    '$SIG{__DIE__} = sub { exit 3 };|die "a"',                       'a -e:2' ],
    [ 'confess as the handler',  'use Carp; $SIG{__DIE__} = \&confess;|eval { die "a" }',         'a -e:2' ],
    [ "a handler's own",         '$SIG{__DIE__} = sub { eval { die "b" }; die @_ };|die "a"',     'a -e:2', 'b -e:1' ],
    [ 'a handler for warnings',  '$SIG{__WARN__} = sub { die @_ };|eval { warn "a" }',            'a -e:1' ],
    [ 'a signal handler',        '$SIG{USR1} = sub { die "a\n" };|eval { kill USR1 => $$; sleep 9 }', 'a -e:1' ],

    [ 'croak',   'use Carp; package L { sub f {|::croak "a" } }|eval { L::f() }', 'a -e:2' ],
    [ 'confess', 'use Carp; sub f {|confess "a" }|eval { f() }',                  'a -e:2' ],
    [ 'a wrapper of croak', 'sub _croak { require Carp; Carp::croak(@_) }|eval { _croak("a") }', 'a -e:2' ],
    [ 'a throw method',     'sub E::throw { die bless [], shift }|eval { E->throw }',            'E -e:2' ],
    [ 'a sub that is only called throw', 'sub throw { die "a" }|eval { throw() }',               'a -e:1' ],

    [ 'require and use',     'eval { require Outer }',                                    'inner Inner.pm:2' ],
    [ 'an object in them',   '$::thrown = bless [], "E"; eval { require Outer }',         'E Inner.pm:2' ],
    [ 'and with a handler',  '$SIG{__DIE__} = sub { die [] }; eval "use Outer"',          'inner Inner.pm:2' ],
    [ 'and with a destructor', 'eval { require Guard }',                                  'early Guard.pm:3', 'late Guard.pm:1' ],
    [ 'the next one counts', 'eval { require Inner };|eval { die "a" }',                  'inner Inner.pm:2', 'a -e:2' ],
    [ 'a hook in @INC',      '@INC = sub { die "a\n" };|eval { require None }',           'a -e:1' ],
    [ 'a false module',      'eval { require False }',                                    'False.pm did not return a true value -e:1' ],
    [ 'a module that does not compile', 'eval "use Syntax"',                              qr/\Asyntax error at Syntax.pm [^&]*\z/ ],
    [ 'code that does not compile',     'eval q{ 1 1 }',                                  qr/\Asyntax error at \(eval 1\) [^&]*\z/ ],
    [ 'code that strict refuses',       'eval q{ use strict; $x }',                       qr/\AGlobal symbol [^&]*\z/ ],

    [ 'die $@',         'eval { eval { eval { die "a" };|die $@ };|die $@ }',                  'a -e:1' ],
    [ 'die alone',      'eval { eval { die "a\n" };|die }',                                    'a -e:1' ],
    [ 'a saved object', 'eval { die {} }; my $e = $@; eval { 1 };|die $e',                     'HASH -e:1' ],
    [ 'a new message around it', 'eval { die "a\n" };|die "b: $@"',                            'a -e:1', 'b: a -e:2' ],
    [ 'a $@ that nothing threw', '$@ = "a"; die $@',                                           'a -e:1' ],
    [ 'a last attempt',          'sub f { die $_[0] } eval { f("a\n") };|f("a\n")',            ('a -e:1') x 2 ],
    [ 'the same words elsewhere', 'eval { die "a\n" };|die "a\n"',                             'a -e:1', 'a -e:2' ],
    [ 'the same value in another eval', 'my $e = []; eval { die $e };|eval { die $e }',        'ARRAY -e:1', 'ARRAY -e:2' ],

    [ 'only the first line', 'die "\n a\nb"',                                         'a -e:1' ],
    [ 'no input line',       'open my $f, "<", \"1\n"; <$f>; die "look at this"',     'look at this -e:1' ],
    [ "an object's message", 'die bless { message => "a at f line 1.\n" }, "E"',      'E: a -e:1' ],
    [ 'a restricted hash',   'my %h; Internals::SvREADONLY(%h, 1); eval { die \%h }; print ref $@', 'HASH -e:1' ],
    [ 'a tied hash', 'sub TIEHASH { bless [] } sub FETCH { exit 9 } tie my %h, "main"; eval { die \%h }', 'HASH -e:1' ],
    [ 'overloading', 'package E { use overload q{""} => sub { exit 9 } } eval { die bless [], "E" }', 'E -e:1' ],
);

my $recorder = Recorder->start( [ $perl, 'exception', 'phase-change' ] );
my @commands = map { [ '-I.', '-e', $_->[1] =~ tr/|/\n/r ] } @checks;
my @runs     = map { $perl->run(@$_) } @commands;
my @programs = by_program( $recorder->stop );
is scalar @programs, scalar @checks, 'every program was recorded';

sub outcome ($run) { return "$run->{status} $run->{output}" =~ s/0x\w+/ADDRESS/gr }

for my $check (@checks) {
    my ( $name, undef, @expected ) = @$check;
    my @got = map {"$_->{message} $_->{file}:$_->{line}"}
        grep { $_->{probe} eq 'exception' } ( shift @programs )->@*;
    if ( ref $expected[0] ) { like join( '&', @got ), $expected[0], $name }
    else                    { is_deeply \@got, \@expected, $name or diag explain \@got }
    is outcome( shift @runs ), outcome( $idle->run( ( shift @commands )->@* ) ), "$name: as it is untraced";
}

chdir '/';
done_testing;
