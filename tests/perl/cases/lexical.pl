# want: lex=1/1 st=1/1
# want-package: main
sub START { 1 }
use feature 'state'; my sub lex { 1 } state sub st { 1 }
START(); lex(); st();
