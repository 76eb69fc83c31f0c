# frozen_string_literal: true

# Usage: shares.rb CPU-SECONDS. Prints how its own clock divides that time among three methods.
# The first runs just after a sleep, when a busy scheduler favours it.

TEXT = 'abcdefghijklmnopqrstuvwxyz' * 4000
STEPS = defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled? ? 600_000 : 100_000

def add(one, other)
  one + other
end

def eager
  i = 0
  i += 1 while i < STEPS
end

def chatty
  i = 0
  i = add(i, 1) while i < STEPS
end

def quiet
  40.times { TEXT.count('aeiou') }
end

def cpu
  Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
end

spent = { eager: 0, chatty: 0, quiet: 0 }
while spent.values.sum < Float(ARGV[0])
  sleep 0.002
  spent.each_key do |name|
    start = cpu
    send(name)
    spent[name] += cpu - start
  end
end
puts format('{"eager": %<eager>f, "chatty": %<chatty>f, "quiet": %<quiet>f}', spent)
