# frozen_string_literal: true

# An instance method and a singleton method of one name, and a C method.
class Parser
  def self.parse(text)
    text.upcase
  end

  def parse; end
end

parser = Parser.new

$stdout.syswrite("ready\n")
$stdin.sysread(1)
i = 0
parser.parse while (i += 1) <= 100
i = 0
Parser.parse('text') while (i += 1) <= 7
exit!(0)
