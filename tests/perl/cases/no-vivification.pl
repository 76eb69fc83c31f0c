# want: f=1/1
# note: the stash holds a bare code reference, which a probe must not turn into a glob
sub START { 1 }
sub f { 1 }
START(); f(); print ref \$::{f}, "\n";
