# want: new=1/1 m=1/1
# want-package: Base
# note: package = defining class (Base)
sub START { 1 }
package Base; sub new { bless {}, shift } sub m { 1 }
package Kid; our @ISA='Base';
package main; START(); Kid->new->m;
