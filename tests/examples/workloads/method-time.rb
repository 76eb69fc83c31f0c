# frozen_string_literal: true

# Recursion, unwinding and a fiber. The tracer attaches inside attach.
class App
  def self.rows
    Fiber.yield
  end

  def walk(levels)
    sleep 0.02
    walk(levels - 1) if levels > 1
  end

  def query
    throw :halt
  end

  def serve(fiber)
    fiber.resume
    catch(:halt) { query }
    walk(3)
    fiber.resume
  end

  def attach(fiber)
    $stdout.syswrite("ready\n")
    $stdin.sysread(1)
    serve(fiber)
  end
end

App.new.attach(Fiber.new { App.rows })
exit!(0)
