#!/usr/bin/perl
# write-patches.pl TREES OLD NEW NAME MINOR...: write one patch into the folder NEW, from its commit in each
# TREES/MINOR, newest first. The headers come from the folder OLD. build/patch-tree runs this, and then checks
# the result with place-hunks.awk, whose rule for a hunk's place this follows.

use v5.36;

use File::Basename qw(dirname);
use File::Path     qw(make_path);
use List::Util     qw(all any first max min);
use POSIX          qw(strftime);

my ( $trees, $old, $new, $name, @minors ) = @ARGV;
my $MOST_CONTEXT = 20;

# The first file says what the patch is for, whichever version's it is. The others say why they differ.
my ( $purpose, @reasons ) = grep { -f "$old/$_" } $name, map {"$_/$name"} @minors;
my ($least_context) = ( ( $purpose ? map {/^Context-Lines: (\d+)/} read_lines( '<', "$old/$purpose" ) : () ), 3 );

sub read_lines ( $mode, @what ) {
    open my $in, $mode, @what or die "cannot read @what: $!\n";
    my @lines = <$in>;
    close $in or die "cannot read @what\n";
    return @lines;
}

sub git ( $minor, @arguments ) { return read_lines( '-|', 'git', '-C', "$trees/$minor", @arguments ) }

sub squeeze ($text) { return $text =~ s/[ \t\r\n]+/ /gr =~ s/ $//r }

sub function_of ($line) { return $line !~ /;/ && $line =~ /^([[:alpha:]_][\w *]*(?:\(\w*\)?|\{))/a ? $1 : '' }

# A file before the patch: its lines, and for each the line that begins its function.
sub read_source (@lines) {
    my @functions = ('');
    push @functions, function_of($_) ? s/\s+$//r : $functions[-1] for @lines;
    return { lines => [ map { squeeze($_) } @lines ], functions => \@functions };
}

# A hunk's core runs from its first change to its last. Hunks with the same core may be one hunk.
sub parse_hunk ( $text, $source ) {
    my ( $range, @lines ) = split /^/m, $text;
    my ($start) = $range =~ /^@@ -(\d+)/;
    my @changes = grep { $lines[$_] !~ /^ / } 0 .. $#lines;
    my @core    = @lines[ $changes[0] .. $changes[-1] ];
    my @old     = map { squeeze( substr $_, 1 ) } grep { !/^\+/ } @lines;
    my $after   = $#lines - $changes[-1];
    return {
        range   => $range =~ s/ @@.*/ @@/sr,
        start   => $start,
        text    => join( '', @lines ),
        core    => join( "\n", map { /^\+/ ? $_ : substr( $_, 0, 1 ) . squeeze( substr $_, 1 ) } @core ),
        before  => [ splice @old, 0, $changes[0] ],
        after   => [ splice @old, @old - $after ],
        old     => \@old,
        context => "$changes[0],$after",
        heading => $source->{functions}[ max( $start - 1, 0 ) + $changes[0] ],
        sources => [$source],
    };
}

sub count_places ( $hunk, $source ) {
    my @wanted   = map { $hunk->{$_}->@* } qw(before old after);
    my $function = function_of( $hunk->{heading} );
    my ( $lines, $count ) = ( $source->{lines}, 0 );
    for my $at ( 0 .. @$lines - @wanted ) {
        next if @wanted && $lines->[$at] ne $wanted[0];
        next if any { $lines->[ $at + $_ ] ne $wanted[$_] } 0 .. $#wanted;
        $count++ if any { index( $_, $function ) == 0 } $source->{functions}->@[ $at, $at + $hunk->{before}->@* ];
    }
    return $count;
}

sub has_one_place ($hunk) {
    return all { count_places( $hunk, $_ ) == 1 } $hunk->{sources}->@*;
}

# One file's hunks, with as much context as it takes to tell their places from all others.
sub file_hunks ( $minor, $commit, $status, $file ) {
    die "$minor: $name may only change files or add them, and it does something else to $file\n"
        if $status !~ /^[AM]$/;
    my $source = read_source( $status eq 'A' ? () : git( $minor, 'show', "$commit^:$file" ) );
    for my $context ( $least_context .. $MOST_CONTEXT ) {
        my $diff = join '', git( $minor, 'diff-tree', "-U$context", "$commit^", $commit, '--', $file );
        my ( undef, @texts ) = split /^(?=@@ )/m, $diff;
        die "$minor: $name can only change the text of $file, which must end in a newline\n"
            if !@texts || $diff =~ /^(?:\\|old mode )/m;
        my @hunks = map { +{ parse_hunk( $_, $source )->%*, file => $file, added => $status eq 'A' } } @texts;
        return @hunks if all { has_one_place($_) } @hunks;
    }
    die "$minor: a change of $name to $file looks the same in two places\n";
}

sub version_hunks ($minor) {
    my ($commit) = map { /^(\S+) \Q$name\E$/ ? $1 : () } git( $minor, 'log', '--format=%H %s' );
    return if !$commit;
    my @fields = split /\0/, join '', git( $minor, qw(diff-tree -r -z --name-status), "$commit^", $commit );
    my @hunks;
    push @hunks, file_hunks( $minor, $commit, splice @fields, 0, 2 ) while @fields;
    return @hunks;
}

sub common_start ( $these, $those ) {
    my $length = min( scalar @$these, scalar @$those );
    return $these->@[ 0 .. ( ( first { $these->[$_] ne $those->[$_] } 0 .. $length - 1 ) // $length ) - 1 ];
}

# The newer hunk, held only to the context that both have; or nothing, if that would not pin it down.
sub merged ( $newer, $older ) {
    return if $newer->{file} ne $older->{file} || $newer->{core} ne $older->{core};
    my %hunk = (
        %$newer,
        before  => [ reverse common_start( map { [ reverse $_->{before}->@* ] } $newer, $older ) ],
        after   => [ common_start( $newer->{after}, $older->{after} ) ],
        sources => [ map { $_->{sources}->@* } $newer, $older ],
    );
    $hunk{heading} = '' if function_of( $newer->{heading} ) ne function_of( $older->{heading} );
    my $anchored = $hunk{added} || $hunk{heading} || any {/\w/} map { $hunk{$_}->@* } qw(before old after);
    return $anchored && has_one_place( \%hunk ) ? \%hunk : ();
}

# Let a newer hunk stand for one of a version's own, which is taken off that list.
sub share ( $newer, $own ) {
    for my $index ( 0 .. $#$own ) {
        my $hunk = merged( $newer, $own->[$index] ) or next;
        %$newer = %$hunk;
        splice @$own, $index, 1;
        return 1;
    }
    return 0;
}

sub diff_text (@hunks) {
    my ( $text, $file ) = ( '', '' );
    for my $hunk (@hunks) {
        $text .= '--- ' . ( $hunk->{added} ? '/dev/null' : "a/$hunk->{file}" ) . "\n+++ b/$hunk->{file}\n"
            if $hunk->{file} ne $file;
        $file = $hunk->{file};
        my $shared = join ',', map { scalar $hunk->{$_}->@* } qw(before after);
        my @notes  = ( $hunk->{heading} || (), $shared eq $hunk->{context} ? () : "[shared context $shared]" );
        $text .= join( ' ', $hunk->{range}, @notes ) . "\n$hunk->{text}";
    }
    return $text;
}

sub changed_lines ($diff) { return join '', $diff =~ /^[-+].*\n/mg }

# A header stays as it is, but for the date of a patch that now does something else.
sub write_part ( $part, $header_from, $question ) {
    my ($author) = ( git( $minors[0], qw(var GIT_AUTHOR_IDENT) ) )[0] =~ /^(.*>)/;
    my $today    = strftime( 'Last-Update: %Y-%m-%d', gmtime );
    my $diff     = diff_text( $part->{hunks}->@* );
    my ( $header, $old_diff )
        = $header_from
        ? split /^(?=--- )/m, join( '', read_lines( '<', "$old/$header_from" ) ), 2
        : "Description: FIXME: $question\nAuthor: $author\nForwarded: no\n$today\n";
    $header =~ s/^Last-Update: .*/$today/m if changed_lines($diff) ne changed_lines( $old_diff // '' );
    $header = ( $header =~ s/^Omits: .*\n//mgr =~ s/\n+\z/\n/r ) . join '', map {"Omits: $_\n"} $part->{omits}->@*;

    make_path( dirname("$new/$part->{path}") );
    open my $out, '>', "$new/$part->{path}" or die "cannot write $new/$part->{path}: $!\n";
    print {$out} $header, $diff && "\n$diff";
    close $out or die "cannot write $new/$part->{path}: $!\n";
    return;
}

my ( @parts, @inherited );
for my $minor (@minors) {
    my $folder = $minor eq $minors[0] ? '' : $minor;
    my @own    = version_hunks($minor);
    my ( @kept, @omits );
    for my $hunk (@inherited) {
        if   ( share( $hunk, \@own ) ) { push @kept,  $hunk }
        else                           { push @omits, $hunk->{address} }
    }
    @omits = ('all') if @omits && !@kept;
    $_->{address} = "$_->{file}:$_->{start}" . ( $folder && " of $folder" ) for @own;
    push @parts, { path => $folder ? "$folder/$name" : $name, hunks => \@own, omits => \@omits } if @own || @omits;
    @inherited = ( @kept, @own );
}

write_part( shift @parts, $purpose, 'say what this patch does, and why' ) if @parts;
for my $part (@parts) {
    write_part( $part, ( first { $_ eq $part->{path} } @reasons ), 'say why this version differs' );
}
