# frozen_string_literal: true

# Sessions are kept, drafts are kept for a while, and requests are garbage at once.
Session = Class.new
Draft = Class.new
Request = Class.new
sessions = []
drafts = []

$stdout.syswrite("ready\n")
$stdin.sysread(1)
20_000.times { sessions << Session.new }
5000.times { drafts << Draft.new }
50_000.times { Request.new }
2.times { GC.start }
drafts.clear
GC.start
exit!(0)
