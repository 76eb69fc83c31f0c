# frozen_string_literal: true

# A thread that gives way three times to one that never does, and so waits out its time slice.
busy = false
start = Queue.new
Thread.new { loop { busy = true } if start.pop }

$stdout.syswrite("ready\n")
$stdin.sysread(1)
start << true
Thread.pass until busy
3.times { Thread.pass }
exit!(0)
