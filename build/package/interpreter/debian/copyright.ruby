Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/
Upstream-Name: ruby
Source: https://cache.ruby-lang.org/pub/ruby/
Comment: Ruby may also be used under the terms in COPYING. The files that have
 other terms are listed in LEGAL and, in a package with Debian's fixes, in
 copyright-by-file.

Files: *
Copyright: Yukihiro Matsumoto and others
License: BSD-2-clause

Files: debian/*
Copyright: 2026 The probesmith authors, and those that each patch names
License: BSD-2-clause

License: BSD-2-clause
@BSD_LICENSE@
