# frozen_string_literal: true

# service.rb [REQUESTS]: handle that many requests, or no end of them. Each has 100 steps.

def step
  count = 0
  count += 1 while count < 20_000
end

def handle
  100.times { step }
end

def serve(requests)
  $stdout.syswrite("ready\n")
  handle until (requests -= 1) == -1
end

trap('TERM') do
  $stdout.syswrite("stopping\n")
  exit 7
end
serve(Integer(ARGV.fetch(0, -1)))
