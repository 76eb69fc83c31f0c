# frozen_string_literal: true

# Many quick calls and three of at least 20 ms.
class App
  def parse; end

  def self.query
    sleep 0.02
  end
end

app = App.new

$stdout.syswrite("ready\n")
$stdin.sysread(1)
100.times { app.parse }
3.times { App.query }
exit!(0)
