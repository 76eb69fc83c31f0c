# frozen_string_literal: true

# Five collections, and no others.
GC.start
GC.disable

$stdout.syswrite("ready\n")
$stdin.sysread(1)
5.times { GC.start }
exit!(0)
