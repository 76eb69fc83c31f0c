# frozen_string_literal: true

# Forks two workers at a time, and goes on until the file "enough" exists. Prints how often leaf was called.
def leaf
  1
end

def work
  1000.times { leaf }
  sleep 0.02
end

rounds = 0
until rounds.positive? && File.exist?('enough')
  rounds += 1
  2.times { fork { 3.times { work } } }
  work
  Process.waitall
end
puts 7000 * rounds
