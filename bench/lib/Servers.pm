package Servers;

# Real servers on our builds, with Debian's libraries. Each command is for a port on loopback.

use v5.36;

use Exporter qw(import);
use IO::Socket::INET;

use Bench   qw(scratch start);
use Support qw(must probesmith spew top_srcdir wait_until);

our @EXPORT_OK = qw(hypnotoad puma serve starman);

# Starts a server, and returns its master's pid and the URL of PATH once that answers.
sub serve ( $command, $interpreter, $path ) {
    my $port   = IO::Socket::INET->new( Listen => 1, LocalAddr => '127.0.0.1' )->sockport;
    my $master = start( $command->( $interpreter, $port ) );
    my $url    = "http://127.0.0.1:$port$path";
    wait_until( "$url listens", sub { IO::Socket::INET->new("127.0.0.1:$port") } );
    must( qw(ab -q -n 8 -c 8 -s 120), $url );
    return $master, $url;
}

sub _tutorial ($port) {
    must( qw(cp -R), top_srcdir() . '/docs/guides/tutorial', scratch($port) );
    return scratch($port);
}

# The tutorial's Rails application with its basket mended. RUBY is of the version for which Debian compiled Puma.
sub puma ( $ruby, $port, $workers = 2, $threads = 4 ) {
    my $shop = _tutorial($port);
    must( qw(sed -i), 's/.extend(Taxed)//; s/^class ShopController/Basket.include(Taxed)\n&/', "$shop/shop.ru" );
    symlink probesmith( qw(probes --library), $ruby ),
        "$shop/" . must( qw(/usr/bin/ruby -e), 'print RbConfig::CONFIG["LIBRUBY_SONAME"]' );

    # Debian 13 files its gems' extensions under a name of its own for the platform.
    my $platform = must( qw(/usr/bin/ruby -e), 'print Gem::Platform.local' );
    spew( "$shop/platform.rb", <<~"RUBY" );
        Gem.platforms = ['ruby', Gem::Platform.instance_variable_set(:\@local, Gem::Platform.new('$platform'))]
        Gem::Specification.reset
        RUBY
    return 'env', '-C', $shop, "LD_LIBRARY_PATH=$shop", 'GEM_PATH=' . must(qw(gem env path)) =~ s/\n//r,
        'RUBYLIB=' . must( qw(/usr/bin/ruby -e), 'print $LOAD_PATH.grep(/vendor_ruby/).join(":")' ),
        $ruby, qw(--yjit -r./platform /usr/bin/puma -e production --workers), $workers, '--threads', "$threads:$threads",
        '--bind', "tcp://127.0.0.1:$port", 'shop.ru';
}

# The tutorial's Mojolicious application, with workers that are never replaced.
sub hypnotoad ( $perl, $port ) {
    my $shop = _tutorial($port);
    spew( "$shop/server.pl", <<~"PERL" );
        Mojo::Server->new->load_app('shop.pl')
            ->config( hypnotoad => { listen => ['http://127.0.0.1:$port'], workers => 2, accepts => 0 } );
        PERL
    return 'env', '-C', $shop, 'PERL5LIB=/usr/share/perl5', $perl, qw(/usr/bin/hypnotoad --foreground server.pl);
}

# Debian's parser of HTTP is compiled for its own Perl, and has a twin in pure Perl.
sub starman ( $perl, $port ) {
    symlink must( qw(/usr/bin/perl -MConfig -e), 'print "$Config{vendorarch}/HTTP"' ), scratch('HTTP');
    return 'env', 'PERL_ONLY=1', 'MOJO_MODE=production', 'PERL5LIB=/usr/share/perl5:' . scratch(''), $perl,
        qw(/usr/bin/starman --workers 2 --max-requests 1000000000 --listen), "127.0.0.1:$port",
        top_srcdir() . '/bench/latency/app.psgi';
}

1;
