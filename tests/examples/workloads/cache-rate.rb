# frozen_string_literal: true

# One site hits 899 times in 900, one misses 99 times, and exit! misses once.
class Circle
  def area; end
end

Square = Struct.new(:area)
shapes = [Circle.new, Square.new]

$stdout.syswrite("ready\n")
$stdin.sysread(1)
i = 0
shapes[0].area while (i += 1) <= 900
i = 0
shapes[i % 2].area while (i += 1) <= 99
exit!(0)
