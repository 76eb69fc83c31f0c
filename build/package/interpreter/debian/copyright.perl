Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/
Upstream-Name: perl
Source: https://www.cpan.org/src/5.0/
Comment: Some bundled modules have terms of their own, stated in their files.
 A package with Debian's fixes lists them in copyright-by-file.

Files: *
Copyright: Larry Wall and others
License: GPL-1+ or Artistic

Files: debian/*
Copyright: 2026 The probesmith authors
License: BSD-2-clause

Files: debian/patches/*
Copyright: 2026 The probesmith authors, and those that each patch names
License: GPL-1+ or Artistic

License: GPL-1+
 This program is free software; you can redistribute it and/or modify it under
 the terms of the GNU General Public License, version 1 or any later version.
 On Debian systems its text is in /usr/share/common-licenses/GPL-1.

License: Artistic
 This program is free software; you can redistribute it and/or modify it under
 the terms of the Artistic License. On Debian systems its text is in
 /usr/share/common-licenses/Artistic.

License: BSD-2-clause
@BSD_LICENSE@
