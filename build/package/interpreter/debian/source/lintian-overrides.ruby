# This is no RFC, only the terms of the passages that net-imap's documentation quotes; Debian's own Ruby has it too.
# It matches both tags, and lintian gives either.
license-problem-non-free-RFC [.bundle/gems/net-imap-*/LICENSE.txt]
license-problem-non-free-RFC-BCP78 [.bundle/gems/net-imap-*/LICENSE.txt]
