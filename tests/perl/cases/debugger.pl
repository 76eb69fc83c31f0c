# trace: +DB -DB +sub +f +DB -DB -f -sub
# note: DB::DB is called from dbstate, and DB::sub stands in for each call
sub START { 1 }
package DB { sub DB { 1 } sub sub { &$DB::sub } }
BEGIN { $^P = 0x03 } sub f { 1 } BEGIN { $^P = 0 }
START(); $DB::trace = 1;
BEGIN { $^P = 0x03 } f();
