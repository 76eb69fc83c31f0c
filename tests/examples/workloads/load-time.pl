# A module that loads another, one that dies and one that is missing, served from memory.
use strict;
use warnings;

my %source = (
    'App.pm'    => 'require App::DB; select undef, undef, undef, 0.02; 1',
    'App/DB.pm' => 'select undef, undef, undef, 0.03; 1',
    'Broken.pm' => 'select undef, undef, undef, 0.01; die',
);
local @INC = sub { return $source{ $_[1] } ? \$source{ $_[1] } : () };

syswrite STDOUT, "ready\n";
sysread STDIN, my $go, 1;
eval { require Broken };
eval { require Missing };
require App;
