package Nesting;

# Reading a recording, and the rules that every one obeys.

use v5.36;

use Exporter qw(import);

our @EXPORT_OK = qw(by_program is_entry is_return nesting_faults trace);

sub is_entry  ($event) { return scalar $event->{probe} =~ /^(?:sub|xs)-entry$/ }
sub is_return ($event) { return scalar $event->{probe} =~ /^(?:sub|xs)-return$/ }

# Splits the events of programs that ran one after another. It needs phase-change.
sub by_program (@events) {
    my @programs;
    for my $event (@events) {
        push @programs,        [] if ( $event->{new} // '' ) eq 'START';
        push $programs[-1]->@*, $event;
    }
    return @programs;
}

sub _token ($event) {
    return "done=$event->{status}"       if $event->{probe} eq 'load-done';
    return $event->{probe} =~ s/-file//r if !defined $event->{name};
    my @flags = map { (qw(unwind goto callback))[$_] } grep { $event->{flags} >> $_ & 1 } 0 .. 2;
    return join '/',
        ( is_entry($event) ? '+' : '-' ) . ( $event->{probe} =~ /^xs/ ? 'xs:' : '' ) . $event->{name},
        @flags;
}

# The events in the notation of cases/README.
sub trace (@events) {
    return join ' ', map { _token($_) } grep { $_->{probe} !~ /^(?:phase-change|exception)$/ } @events;
}

sub _identity ($event) {
    return "load of $event->{file}" if $event->{probe} =~ /^load/;
    my $callback = $event->{flags} & 4 ? ' callback' : '';
    return join( ' ', $event->{probe} =~ s/-.*//r, @$event{qw(package name file line depth)} )
        . $callback;
}

# What is wrong with the events of one program, recorded from its start with all four call probes.
# Each return is given its entry, as {entry}, and each entry the call or load that made it, as {from}.
sub nesting_faults (@events) {
    my ( %stacks, @faults );
    for my $event (@events) {
        my $stack = $stacks{ $event->{tid} } //= [];
        if ( is_entry($event) ) {
            $event->{from} = $stack->[-1];
            my $at = $#$stack;
            $at-- while $at >= 0 && !is_entry( $stack->[$at] );
            my $caller = $at >= 0 && $stack->[$at];
            my $forked = !$caller && $event->{pid} != $events[0]{pid};
            push @faults, 'wrong depth: ' . _identity($event)
                if !$forked && $event->{depth} != ( $caller ? $caller->{depth} : 0 ) + 1;
            push @$stack, $event;
        }
        elsif ( $event->{probe} eq 'loading-file' ) {
            push @$stack, $event;
        }
        elsif ( is_return($event) || $event->{probe} eq 'load-done' ) {

            # A forked child returns from the subs that its parent entered.
            next if !@$stack && $event->{pid} != $events[0]{pid};
            my $entry = pop @$stack;
            push @faults, _identity($event) . ' closes ' . ( $entry ? _identity($entry) : 'nothing' )
                if !$entry || _identity($entry) ne _identity($event);
            $event->{entry} = $entry;
        }
    }
    return @faults, map { 'never closed: ' . _identity($_) } map {@$_} values %stacks;
}

1;
