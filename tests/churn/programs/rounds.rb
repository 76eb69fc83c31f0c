# frozen_string_literal: true

# Works a round for each line of input, and prints how many blocks YJIT has lost so far.
require_relative 'shapes'

def work
  Regexp.new('a') # regex
  sum_areas(5)
end

def lost_blocks
  RubyVM::YJIT.runtime_stats[:invalidation_count]
end

$stdout.sync = true
100.times { work && lost_blocks }
puts 'ready'
while $stdin.gets
  100.times { work }
  puts "done #{$stdin.lineno} #{lost_blocks}"
end
