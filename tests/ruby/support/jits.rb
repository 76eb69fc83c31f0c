# frozen_string_literal: true

require 'rbconfig'

# The JIT compilers of this Ruby.
module Jits
  # So high that only a method that a case warms on purpose is compiled.
  THRESHOLD = 500
  MJIT = RUBY_VERSION < '3.1' ? 'jit' : 'mjit'
  OPTIONS = {
    'YJIT' => ['--yjit', "--yjit-call-threshold=#{THRESHOLD}"],
    'RJIT' => ['--rjit', "--rjit-call-threshold=#{THRESHOLD}"],
    'MJIT' => ["--#{MJIT}", "--#{MJIT}-wait", "--#{MJIT}-min-calls=#{THRESHOLD}"]
  }.freeze

  # Ruby 3.1 always has YJIT on x86-64, and has no setting that says so.
  def self.built?(name)
    RbConfig::CONFIG.fetch("#{name}_SUPPORT") { name == 'YJIT' && RubyVM.const_defined?(name) ? 'yes' : 'no' } != 'no'
  end

  # The options for each. CI has rustc, so there a missing YJIT is a fault.
  def self.available
    expected = ENV['CI'] == 'true' && RUBY_VERSION >= '3.1' && RUBY_PLATFORM.start_with?('x86_64')
    raise 'this Ruby was built without rustc, so it has no YJIT' if expected && !built?('YJIT')

    OPTIONS.select { |name, _| built?(name) }
  end

  # A program in which `run` calls Work#work in a thread of its own, and tells whether that ran as
  # compiled code. `work` calls $middle, and then makes ROUNDS of each of the calls in CALLED.
  ROUNDS = 100
  CALLED = %i[f + == nil? to_s up up itself].freeze
  CACHED = RUBY_VERSION < '3' ? CALLED.uniq : CALLED # Ruby 2 does not cache super.
  PROGRAM = <<~RUBY
    require 'extension'
    GC.disable
    class Base; def up; end; end
    class Work < Base
      def f; end
      def +(other); end
      def up; super; end

      def work(name = :name)
        compiled = Extension.called_from_jit?
        $middle.call
        i = 0
        while i < $rounds
          f; self + 1; $a = self == 1; $a = self.nil?; $a = "\#{name}"; up; itself
          i += 1
        end
        compiled
      end
    end
    WORK = Work.new
    IDLE = $middle = method(:itself)
    def run; Thread.new(&WORK.method(:work)).value; end
    $rounds = 1
    #{THRESHOLD + 10}.times { WORK.work }
    $rounds = #{ROUNDS}
    $stdout.sync = true
  RUBY
end
