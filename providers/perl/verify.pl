#!/usr/bin/perl
# Makes every probe of the perl provider fire. It loads no module and touches no file.
#
# You may distribute under the terms of either the GNU General Public
# License or the Artistic License, as specified in the README file.
#
## no critic (RequireUseStrict, RequireUseWarnings)

sub leaf { return utf8::is_utf8(shift) }
sub fail { die "expected\n" }

local @INC = sub { return \"1;\n" };

leaf('text');
eval { fail(); 1 } and exit 1;
require Probesmith::Verify;

# bless and object-free, method-cache-clear, regex-compile and eval-string.
my $object = bless [], 'Sample';
undef $object;
push @Sample::ISA, 'main';
'text' =~ /pattern $$/ and exit 1;
eval 'leaf(1); 1' or exit 1;    ## no critic (ProhibitStringyEval)
