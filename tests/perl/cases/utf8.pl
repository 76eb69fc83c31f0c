# want: café=1/1 日本=1/1
# sub: Café café utf8.pl 7
# sub: 日本 日本 utf8.pl 8
# note: names must be valid UTF-8
sub START { 1 }
use utf8;
package Café; sub café { 1 }
package 日本; sub 日本 { 1 }
package main; START(); Café::café(); 日本::日本();
