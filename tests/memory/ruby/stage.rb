# frozen_string_literal: true

# Lets a test attach before a program's work, and take its census afterwards.
module Stage
  # With STAGE set, says "ready", waits for a meter or a file "go", works, says "done", and goes on making calls.
  # If it is "busy", the program goes on allocating too.
  def self.perform
    return yield unless ENV['STAGE']

    busy = ENV['STAGE'] == 'busy'
    $stdout.sync = true
    puts 'ready'
    sleep 0.01 until File.exist?('go') || File.read('/proc/self/maps').include?('probesmith-meter')
    yield
    puts 'done'
    loop { busy ? Array.new(50) { Object.new } : sleep(0.01) }
  end
end
