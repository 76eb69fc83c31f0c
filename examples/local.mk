nobase_dist_pkgdata_DATA += providers/perl/perl.stp.in providers/ruby/ruby.stp.in
