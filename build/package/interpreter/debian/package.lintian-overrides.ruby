# It is built by its user, so no request for a package is closed.
initial-upload-closes-no-bugs
# The scripts belong to this Ruby, and must not run under the system's.
wrong-path-for-interpreter /usr/lib/@PACKAGE@/bin/ruby != /usr/bin/ruby [*]
ruby-script-but-no-ruby-dep /usr/lib/@PACKAGE@/bin/ruby *
# These extensions call only libruby.
library-not-linked-against-libc [usr/lib/@PACKAGE@/lib/ruby/*]
shared-library-lacks-prerequisites [usr/lib/@PACKAGE@/lib/ruby/*]
# Bundler's templates for scripts, which ERB fills in.
script-not-executable [usr/lib/@PACKAGE@/lib/ruby/*/bundler/templates/*]
unusual-interpreter <%= [usr/lib/@PACKAGE@/lib/ruby/*/bundler/templates/*]
# RDoc copies these into the pages that it writes.
duplicate-font-file *rdoc/generator/template/*
