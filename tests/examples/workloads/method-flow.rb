# frozen_string_literal: true

# Nesting, unwinding, and a fiber that stops half way through a method.
class App
  def self.rows
    Fiber.yield
  end

  def check
    throw :halt
  end

  def handle(fiber)
    fiber.resume
    catch(:halt) { check }
    fiber.resume
  end
end

app = App.new
fiber = Fiber.new { App.rows }

$stdout.syswrite("ready\n")
$stdin.sysread(1)
app.handle(fiber)
exit!(0)
