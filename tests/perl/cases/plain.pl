# want: outer=1/1 inner=2/2
# sub: main inner plain.pl 8
# note: line is that of the first statement
sub START { 1 }
sub inner {      # declared here

    # comment
    1;
}
sub outer { inner(); inner() }
START(); outer();
