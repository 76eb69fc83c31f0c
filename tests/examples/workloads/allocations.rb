# frozen_string_literal: true

# Objects of two classes, and literals of two core types.
class Order
  def total; end
end

Item = Struct.new(:price)
kept = []

$stdout.syswrite("ready\n")
$stdin.sysread(1)
i = 0
kept << Order.new << Item.new << Item.new while (i += 1) <= 100
i = 0
kept << { id: i } while (i += 1) <= 30
i = 0
kept << [i, i] while (i += 1) <= 70
exit!(0)
