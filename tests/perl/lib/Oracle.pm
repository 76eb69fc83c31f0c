package Oracle;

# Calls by sub, as the probes and as Devel::NYTProf count them.

use v5.36;

use Carp       qw(croak);
use Exporter   qw(import);
use File::Temp ();

use Nesting qw(is_entry);

our @EXPORT_OK = qw(probe_counts profiler_counts);

# Why NYTProf cannot see a call, or nothing. It counts in the entersub ops of code that is compiled
# after it has started, and stops before global destruction.
sub _hidden_by ( $event, $phase ) {
    return 'callback'           if $event->{flags} & 4;
    return 'global destruction' if $phase eq 'DESTRUCT';
    return 'compiled before it' if $event->{from} && $event->{from}{file} =~ /\b(?:strict|XSLoader)\.pm\z/;
    return;
}

# Returns the counts by sub of the calls that NYTProf can see, and by reason of the others. The events
# must include loads and phases, and have been through nesting_faults.
sub probe_counts (@events) {
    my ( %counts, %hidden, $phase );
    for my $event (@events) {
        $phase = $event->{new} // $phase;
        next if !is_entry($event);
        my $reason = _hidden_by( $event, $phase );
        $reason ? $hidden{$reason}++ : $counts{"$event->{package}::$event->{name}"}++;
    }
    return ( \%counts, \%hidden );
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
