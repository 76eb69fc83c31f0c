package Interpreter;

# A probed perl under test, and private copies of the file that holds its probes.

use v5.36;

use Carp           qw(croak);
use Cwd            qw(abs_path);
use File::Basename qw(basename dirname);
use File::Copy     qw(cp);
use File::Temp     qw(tempdir);

use Support qw(capture must probesmith skip_or_fail slurp spew);

# The default build, unless PROBESMITH_TEST_PERL names another build or an executable.
sub under_test ($class) {
    my $name = $ENV{PROBESMITH_TEST_PERL} || 'perl';
    return $class->new($name) if $name =~ m{/};
    my $prefix = probesmith( 'prefix', $name )
        // skip_or_fail("no such build yet; run: probesmith build $name");
    return $class->new("$prefix/bin/perl");
}

# PATH is an installed perl, or the one at the top of a build tree.
sub new ( $class, $path ) {
    my $self = bless { perl => abs_path($path), env => {} }, $class;
    my $dir  = dirname( $self->{perl} );
    my $in_tree = -e "$dir/perl.h";
    $self->{env} = { PERL5LIB => "$dir/lib", LD_LIBRARY_PATH => $dir } if $in_tree;

    my @keys = qw(useshrplib libperl archlibexp scriptdirexp useithreads cc ccflags cccdlflags
        lddlflags);
    my $run = $self->run( '-MConfig', '-E', 'say for $], @Config{@ARGV}', @keys );
    croak "$path does not run: $run->{output}" if $run->{status};
    @{ $self->{config} }{ 'version', @keys } = split /\n/, $run->{output};

    $self->{headers} = $in_tree ? $dir : $self->config('archlibexp') . '/CORE';
    $self->{library} =
          $self->config('useshrplib') eq 'true'
        ? $self->{headers} . '/' . $self->config('libperl')
        : $self->{perl};
    $self->{tree} = $dir if $in_tree;
    return $self;
}

sub config  ( $self, $key ) { return $self->{config}{$key} }
sub headers ($self)         { return $self->{headers} }
sub library ($self)         { return $self->{library} }

# The path of a program that comes with Perl.
sub script ( $self, $name ) {
    my @paths =
        $self->{tree}
        ? map { glob "'$self->{tree}'/$_/$name" } qw(utils cpan/*/blib/script cpan/*/scripts)
        : $self->config('scriptdirexp') . "/$name";
    return ( grep { -e } @paths )[0] // croak "$self->{perl} has no $name";
}

# The same perl with its probes in a file of its own, so that arming them disturbs nobody.
sub private_copy ($self) {
    my $dir  = tempdir( CLEANUP => 1 );
    my $file = "$dir/" . basename( $self->{library} );
    cp( $self->{library}, $file ) or croak "cannot copy $self->{library}: $!";
    chmod 0755, $file or croak "cannot chmod $file: $!";

    my %copy = ( %$self, library => $file );
    if   ( $self->{library} eq $self->{perl} ) { $copy{perl} = $file }
    else                                       { $copy{env}  = { $self->{env}->%*, LD_LIBRARY_PATH => $dir } }
    return bless \%copy, ref $self;
}

# Turns every probe on for good, by raising its semaphore in FILE. The interpreter then does all the
# work of being traced, with no tracer and no privilege.
sub preset_semaphores ($file) {
    my ( $address, $offset ) = map {hex}
        must( 'readelf', '--wide', '--sections', $file ) =~ /\s\.probes\s+PROGBITS\s+(\w+)\s+(\w+)/
        or croak "$file has no semaphores";
    my @semaphores = must( 'readelf', '--notes', $file ) =~ /Semaphore: (0x\w+)/g;

    my $image = slurp($file);
    substr $image, hex($_) - $address + $offset, 2, pack 'S', 1 for @semaphores;
    chmod 0755, $file or croak "cannot chmod $file: $!";
    spew( $file, $image );
    return;
}

sub preset_copy ($self) {
    my $copy = $self->private_copy;
    preset_semaphores( $copy->library );
    return $copy;
}

sub command ( $self, @arguments ) { return $self->command_under( [], @arguments ) }

# WRAPPER is a command such as valgrind.
sub command_under ( $self, $wrapper, @arguments ) {
    my %env = ( PERL_HASH_SEED => 1, PERL5OPT => '', PERL5LIB => '', $self->{env}->%* );
    return ( 'env', ( map {"$_=$env{$_}"} sort keys %env ), @$wrapper, $self->{perl}, @arguments );
}

sub run ( $self, @arguments ) { return capture( $self->command(@arguments) ) }

1;
