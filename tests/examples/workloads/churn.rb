# frozen_string_literal: true

# Each kind of churn, a different number of times. YJIT compiles the reader of the constant, if it can.
class Settings
  LIMIT = 1
  def limit
    LIMIT
  end

  def timeout; end
end

RubyVM::YJIT.enable if defined?(RubyVM::YJIT.enable)
settings = Settings.new
200.times { settings.limit }

$stdout.syswrite("ready\n")
$stdin.sysread(1)
Settings.send(:remove_const, :LIMIT)
4.times { |round| Settings.const_set(:"LIMIT_#{round}", round) }
Settings.remove_method(:timeout)
6.times { |round| /order #{round}/.match?('text') }
5.times { settings.instance_eval('limit if false', __FILE__, __LINE__) }
3.times do
  raise KeyError
rescue KeyError
  next
end
exit!(0)
