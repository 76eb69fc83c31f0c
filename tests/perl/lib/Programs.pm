package Programs;

# Real programs that come with Perl, each with some input.

use v5.36;

use Exporter   qw(import);
use File::Temp qw(tempdir);
use JSON::PP   qw();

use Support qw(spew);

our @EXPORT_OK = qw(real_programs);

# Returns NAME => [ARGUMENTS OF PERL] for each.
sub real_programs ($perl) {
    my $dir = tempdir( CLEANUP => 1 );
    my $pod = $perl->run( '-e', 'require File::Basename; print $INC{"File/Basename.pm"}' )->{output};

    my @records = map { { id => $_, name => "caf\x{e9} $_", tags => [ 1.5, undef, \1 ] } } 1 .. 30;
    spew( "$dir/input.json", JSON::PP->new->utf8->canonical->encode( \@records ) );
    spew( "$dir/input.txt",  "caf\xe9 cr\xe8me\n" x 300 );
    spew( "$dir/script.t",   <<'END' );
use Test::More;
for my $n ( 1 .. 5 ) {
    is $n, $n, 'is';
    is_deeply { list => [ 1 .. $n ] }, { list => [ 1 .. $n ] }, 'is_deeply';
    ok !eval { die "x\n" }, 'die';
    subtest inner => sub { plan skip_all => 'leaves by a label' if $n == 3; like $n, qr/\d/; done_testing };
}
done_testing;
END

    # json_pp reads only its standard input.
    my $json_pp = $perl->script('json_pp');
    return (
        'pod2man'    => [ $perl->script('pod2man'), '--date=today', $pod ],
        'json_pp'    => [ '-e', 'open STDIN, "<", shift; do shift; die $@ if $@', "$dir/input.json", $json_pp ],
        'piconv'     => [ $perl->script('piconv'), qw(-f latin1 -t utf8), "$dir/input.txt" ],
        'Test::More' => ["$dir/script.t"],
    );
}

1;
