# frozen_string_literal: true

# A slow call that is left by a throw, among quick ones.
class App
  def parse; end

  def self.query
    sleep 0.12
    throw :timed_out
  end
end

app = App.new

$stdout.syswrite("ready\n")
$stdin.sysread(1)
100.times { app.parse }
catch(:timed_out) { App.query }
exit!(0)
