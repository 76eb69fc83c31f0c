# It is built by its user, so no request for a package is closed.
initial-upload-closes-no-bugs
# The scripts belong to this Perl, and must not run under the system's.
wrong-path-for-interpreter /usr/lib/@PACKAGE@/bin/perl != /usr/bin/perl [*]
# These modules call only libperl, which the interpreter has loaded.
library-not-linked-against-libc [usr/lib/@PACKAGE@/lib/*/auto/*]
shared-library-lacks-prerequisites [usr/lib/@PACKAGE@/lib/*/auto/*]
# Tables of the legacy encodings that they convert.
national-encoding [usr/lib/@PACKAGE@/lib/*/Encode/*]
