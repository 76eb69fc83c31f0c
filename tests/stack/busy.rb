# frozen_string_literal: true

# Calls and returns without pause, through different methods at the same depth: see impossible.jq.

def red # in red
  @count = 1 # in red
end # in red

def blue # in blue
  @count.itself # in blue itself, calls itself
end # in blue

def warm # in warm
  red # in warm, calls red
  yield # in warm, calls block
end # in warm

def cold(depth) # in cold
  cold(depth - 1) if depth == 1 # in cold, calls cold
  blue # in cold, calls blue
  frozen? # in cold frozen?, calls frozen?
end # in cold

$stdout.syswrite "ready\n" # in top syswrite, calls syswrite
while self # in top
  warm { red } # in top block, calls warm red
  cold(1) # in top, calls cold
end # in top
