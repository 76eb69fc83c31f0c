# It is built by its user, so no request for a package is closed.
initial-upload-closes-no-bugs
# The scripts belong to this Ruby, and must not run under the system's.
wrong-path-for-interpreter /usr/lib/@PACKAGE@/bin/ruby != /usr/bin/ruby [*]
ruby-script-but-no-ruby-dep /usr/lib/@PACKAGE@/bin/ruby *
# These extensions call only libruby.
library-not-linked-against-libc [usr/lib/@PACKAGE@/lib/ruby/*]
