# frozen_string_literal: true

# blocked.rb CASE: blocks, and has another thread write every Thread#backtrace to "expected".

def block
  $stdin.sysread(1)
end

def descend(depth)
  depth.zero? ? block : descend(depth - 1)
end

# Methods of every kind of owner.
module Shop
  # A class with a name that is not ASCII.
  class Café
    define_method(:made) { 日本 }
    def 日本
      Shop.open
    end
    alias other_name made
  end

  def self.open
    anonymous = Class.new { define_method(:+) { |other| other.special } }.new
    single = Object.new
    def single.special
      'x' =~ /x/
      [1].each { [2].map { block } }
    end
    anonymous + single
  end
end

def recover
  raise 'caught'
rescue RuntimeError
  begin
    raise 'passing'
  ensure
    block
  end
end

CASES = {
  'read' => -> { block },
  'deep' => -> { descend(10_000) },
  'sort' => -> { [1, 2].sort { |_left, _right| block } },
  'eval' => -> { eval("\n\ninstance_eval { block }", binding, 'evaluated', 10) },
  'class' => -> { eval('class Opened; class << self; block; end; end', TOPLEVEL_BINDING, __FILE__, __LINE__) },
  'long' => -> { eval("#{"itself\n" * 2000}block\nitself", binding, 'long', 1) },
  'signal' => -> { trap('USR1') { block } && Process.kill('USR1', Process.pid) && sleep },
  'fiber' => -> { Fiber.new { descend(2) }.resume },
  'enumerator' => -> { Enumerator.new { block }.lazy.map(&:itself).next },
  'owners' => -> { Shop::Café.new.other_name },
  'rescue' => -> { recover },
  'internal' => -> { 1.times { tap { loop { block } } } }, # rubocop:disable Lint/UselessTimes
  'threads' => lambda {
    Thread.new { Queue.new.pop }.name = 'queued'
    Thread.new { sleep }
    Thread.new { 1 }.join
    block
  },
  'compacted' => -> { GC.compact && Shop::Café.new.made }
}.freeze

def fields(text)
  file, line, label = text.match(/\A(.*?)(?::(\d+))?:in [`'](.*)'\z/).captures
  [label, file, line.to_i].join("\t")
end

def others
  Thread.list - [Thread.current]
end

def all_blocked?
  Thread.main.backtrace_locations.first.label.end_with?('sysread') && others.all?(&:stop?)
end

def witness
  sleep 0.01 until all_blocked?
  stacks = others.map { |thread| ['==', thread.backtrace.map { |text| fields(text) }] }
  File.open('expected', 'w') { |file| file.puts(stacks) }
  $stdout.syswrite("ready\n")
  sleep
end

Thread.new { witness }.name = 'witness'
CASES.fetch(ARGV[0]).call
