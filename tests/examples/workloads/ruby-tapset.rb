# frozen_string_literal: true

# One event of each kind.
class Refusal < StandardError
  def self.check
    'a'.swapcase
  end
end

text = 'fresh'

$stdout.syswrite("ready\n")
$stdin.sysread(1)
2.times { Refusal.check }
Refusal.singleton_class.remove_method(:check)
begin
  raise Refusal
rescue Refusal
  require 'English'
end
load 'English.rb'
RubyVM::InstructionSequence.compile('1', 'parsed')
text.to_sym
GC.start
$stdout.sync = [text, { text => 1 }, String.new]
Refusal.const_set(:LIMIT, 1)
Regexp.new(text)
Refusal.class_eval('LIMIT', __FILE__, __LINE__)
Array.new(200) { Comparable.to_s }
Thread.new { Thread.pass }.join
exit!(0)
