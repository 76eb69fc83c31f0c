# want: real=1/1
# want-package: A
# note: called through an imported alias
sub START { 1 }
package A; sub real { 1 }
package main; *alias = \&A::real;
START(); alias();
