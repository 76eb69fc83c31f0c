# frozen_string_literal: true

# Sites that miss for different reasons.
class Circle
  def area; end
end

Square = Struct.new(:area)
shapes = [Circle.new, Square.new]
decorated = Array.new(50) { Circle.new.extend(Comparable) }

$stdout.syswrite("ready\n")
$stdin.sysread(1)
i = 0
shapes[i % 2].area while (i += 1) <= 100
i = -1
decorated[i].area while (i += 1) < 50
exit!(0)
