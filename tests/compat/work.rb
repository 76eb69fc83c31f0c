# frozen_string_literal: true

# Waits for a line of input, makes known calls in two processes, and exits with status 7.

# With its subclass, a site that misses.
class Plain
  def w_leaf
    1
  end
end

class Fancy < Plain; end

def w_twice(both)
  both.sum { |each| each.w_leaf } # rubocop:disable Style/SymbolProc
end

def w_child(object)
  object.w_leaf
end

def pause
  $stdout.syswrite("ready\n")
  $stdin.read(1)
end

GC.disable
pause
both = [Plain.new, Fancy.new]
sum = Array.new(100) { w_twice(both) }.sum
_, status = Process.wait2(fork { 30.times { w_child(both.first) } })
$stdout.syswrite("sum #{sum}, child #{status.to_i}\n")
exit 7
