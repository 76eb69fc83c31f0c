# want: lex=1/1
# want-package: Home
sub START { 1 }
package Home; my sub lex { 1 }
package main; START(); lex();
