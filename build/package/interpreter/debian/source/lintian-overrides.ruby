# This is no RFC, only the terms of the passages that net-imap's documentation quotes. Debian's ruby3.4 has it too.
license-problem-non-free-RFC [.bundle/gems/net-imap-*/LICENSE.txt]
