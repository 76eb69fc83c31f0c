# The workloads of `compare`. Each prints one number.
#
# Usage: perl work.pl WORKLOAD

use v5.36;

use Time::HiRes qw(CLOCK_PROCESS_CPUTIME_ID clock_gettime);

our @KEPT;    ## no critic (ProhibitPackageVars)

sub cpu_seconds ($work) {
    my $before = clock_gettime(CLOCK_PROCESS_CPUTIME_ID);
    $work->();
    return clock_gettime(CLOCK_PROCESS_CPUTIME_ID) - $before;
}

sub allocate ($count) {
    for my $i ( 1 .. $count ) { my $garbage = bless [$i], 'Garbage' }
    return;
}

# Debian's extensions fit only its own Perl. Two have a twin in Perl, and Storable stands in for the third.
sub load_critic () {
    local @ENV{qw(PERL_PARAMS_UTIL_PP LIST_SOMEUTILS_IMPLEMENTATION)} = qw(1 PP);
    push @INC, '/usr/share/perl5', sub ( $, $file ) {
        return \'package Clone; use Storable; sub clone { Storable::dclone(shift) } our $VERSION = 1' if $file eq 'Clone.pm';
        my ($path) = $file =~ m{\AParams/Util} ? glob "/usr/lib/*/perl5/*/$file" : ();
        return $path ? IO::File->new($path) : ();
    };
    require IO::File;
    require Perl::Critic;
    return;
}

my %workloads = (
    real => sub () {
        load_critic();
        my $critic = Perl::Critic->new( -profile => '', -severity => 1, -exclude => [qw(Tidy Spelling)] );
        say cpu_seconds( sub () { $critic->critique( $INC{$_} ) for qw(Perl/Critic.pm Perl/Critic/Config.pm) } );
    },
    loop => sub () {
        say cpu_seconds( sub () { allocate(4_000_000) } );
    },
    counts => sub () {
        for ( 1 .. 100_000 ) {
            push @KEPT, map { bless {}, "Counted$_" } 0 .. 4;
            allocate(20);
        }
    },
    heap => sub () {
        push @KEPT, bless { name => "item $_", list => [$_] }, 'Item' for 1 .. 166_667;    # six SVs each
        say clock_gettime(CLOCK_PROCESS_CPUTIME_ID);
    },
);
$workloads{ $ARGV[0] }->();
