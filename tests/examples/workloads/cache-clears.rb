# frozen_string_literal: true

# A method that is in use is redefined again and again, then removed.
class Settings
  def timeout; end
end

settings = Settings.new

$stdout.syswrite("ready\n")
$stdin.sysread(1)
20.times do
  settings.timeout
  Settings.define_method(:timeout) { 30 }
end
settings.timeout
Settings.remove_method(:timeout)
exit!(0)
