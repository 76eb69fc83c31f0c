package Oracle;

# Calls by sub, as the probes and as Devel::NYTProf count them.

use v5.36;

use Carp       qw(croak);
use Exporter   qw(import);
use File::Temp ();

use Nesting qw(is_entry);

our @EXPORT_OK = qw(probe_counts profiler_counts);

sub probe_counts (@events) {
    my %counts;
    $counts{"$_->{package}::$_->{name}"}++ for grep { is_entry($_) } @events;
    return \%counts;
}

sub profiler_counts ( $perl, @arguments ) {
    my $file = File::Temp->new;
    local $ENV{NYTPROF} = "file=$file:stmts=0:slowops=0";
    my $run = $perl->run( '-d:NYTProf', @arguments );
    croak "NYTProf failed: $run->{output}" if $run->{status};

    delete local $ENV{NYTPROF};
    require Devel::NYTProf::Data;
    my $subs = Devel::NYTProf::Data->new( { filename => "$file", quiet => 1 } )->subname_subinfo_map;

    # NYTProf adds the place to the names of anonymous subs and BEGIN blocks.
    my %counts;
    for my $name ( grep { $subs->{$_}->calls } keys %$subs ) {
        $counts{ $name =~ s/(?<=__ANON__)\[.*|(?<=BEGIN)@.*//sr } += $subs->{$name}->calls;
    }
    return \%counts;
}

1;
