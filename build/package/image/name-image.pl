#!/usr/bin/perl
# name-image.pl LAYOUT NAME: name the one image of an OCI layout in the two places where `docker load` looks,
# neither of which umoci writes: an annotation for containerd's store, and manifest.json for Docker's own.
use strict;
use warnings;
use autodie;
use JSON::PP;

my ( $layout, $name ) = @ARGV;
my $json = JSON::PP->new->canonical;

sub load {
    my ($path) = @_;
    open my $file, '<', "$layout/$path";
    local $/ = undef;
    my $text = <$file>;
    close $file;
    return $json->decode($text);
}

sub save {
    my ( $path, $value ) = @_;
    open my $file, '>', "$layout/$path";
    print {$file} $json->encode($value), "\n";
    close $file;
    return;
}

sub blob {
    my ($descriptor) = @_;
    return 'blobs/' . $descriptor->{digest} =~ tr{:}{/}r;
}

my $index    = load('index.json');
my $image    = $index->{manifests}[0];
my $manifest = load( blob($image) );

$image->{annotations}{$_} = $name for qw(io.containerd.image.name org.opencontainers.image.ref.name);
save( 'index.json', $index );
save(
    'manifest.json',
    [   {   Config   => blob( $manifest->{config} ),
            RepoTags => [$name],
            Layers   => [ map { blob($_) } @{ $manifest->{layers} } ],
        }
    ]
);
