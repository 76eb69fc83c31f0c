# frozen_string_literal: true

require 'fileutils'
require 'rbconfig'
require 'tmpdir'

# A private copy of the file that holds this Ruby's probes. A tracer arms every process that maps a
# file, so the tests never attach to the installed one.
class Copy
  attr_reader :file

  def initialize
    @folder = Dir.mktmpdir('probesmith')
    @shared = RbConfig::CONFIG['ENABLE_SHARED'] == 'yes'
    name = @shared ? RbConfig::CONFIG['LIBRUBY_SONAME'] : 'ruby'
    @file = File.join(@folder, name)
    FileUtils.cp(@shared ? File.join(RbConfig::CONFIG['libdir'], name) : RbConfig.ruby, @file)
    at_exit { FileUtils.remove_entry(@folder) }
  end

  # Starts code, whose file is "-e". Gives a pipe to and from it.
  def start(code, *options)
    ruby = @shared ? RbConfig.ruby : @file
    IO.popen([{ 'LD_LIBRARY_PATH' => @folder }, ruby, '--disable-gems', '-W0', *options, '-e', code], 'r+')
  end

  # Gives the process's id and its output.
  def run(code, *options)
    pipe = start(code, *options)
    result = [pipe.pid, pipe.read]
    pipe.close
    raise "#{Process.last_status}: #{code}" unless Process.last_status.success?

    result
  end
end
