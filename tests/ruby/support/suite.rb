# frozen_string_literal: true

require 'fileutils'
require_relative 'builds'

# Ruby's own `make test` and test/ruby in a build tree, one file at a time, with only loopback.
class Suite
  ENVIRONMENT = { 'RUBY_TEST_TIMEOUT_SCALE' => '10', 'RUBY_TEST_SUBPROCESS_TIMEOUT_SCALE' => '10',
                  'TEST_REQUIRE_THREAD_RATIO' => '1', # Or test_require_lib.rb would draw its cases at random.
                  'LC_ALL' => 'C.UTF-8', **%w[CI MAKEFLAGS MFLAGS RUBYLIB RUBYOPT].to_h { |name| [name, nil] } }.freeze
  OFFLINE = ['unshare', '--net', *('--map-root-user' unless Process.euid.zero?),
             'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'].freeze
  TIME_LIMIT = %w[timeout --kill-after=10 1800].freeze
  UNFINISHED = 'did not finish'
  SUMMARY = Regexp.union(/^\d+ tests, \d+ assertions, .* skips$/, /PASS all \d+ tests/, /FAIL \S+ tests failed/,
                         /^test succeeded/)

  # Copies a tree, and raises every semaphore in the copy's library. Each process that the suite
  # starts then does all the work of being traced.
  def self.copy_with_probes_on(from, to)
    part = "#{to}.part"
    FileUtils.rm_rf([part, to])
    Builds.output('cp', '-a', from, part)
    FileUtils.rm_rf(%w[exe ruby-runner ruby-runner.h].map { |name| File.join(part, name) }) # They name their tree.
    raise_semaphores(library(part))
    File.rename(part, to)
  end

  def self.library(tree)
    File.realpath(File.join(tree, 'libruby.so'))
  end

  def self.raise_semaphores(file)
    headers = Builds.output('readelf', '--wide', '--sections', '--notes', file)
    address, offset = headers.match(/\s\.probes\s+PROGBITS\s+(\h+)\s+(\h+)/).captures.map(&:hex)
    time = File.mtime(file)
    headers.scan(/Semaphore: (0x\h+)/) { |(place)| File.binwrite(file, [1].pack('S'), place.hex - address + offset) }
    File.utime(time, time, file)
  end

  # What a log says, less all that varies from run to run.
  def self.verdict(log)
    failed = log.scan(/^ *\d+\) (?:Failure|Error|Timeout):\n(\S+#\w+)|#\d+ (\S+\.rb:\d+)/).flatten.compact.uniq.sort
    summary = log.scan(SUMMARY).last
    [summary ? summary.sub(/ \d+ assertions,/, '') : UNFINISHED, *failed].join(' ')
  end

  # `options` go to the Ruby that runs test/ruby.
  def initialize(tree, options = [])
    @tree = tree
    @options = options
    library = File.binread(self.class.library(tree))
    @runruby, @excludes = Builds.output(ENVIRONMENT, 'make', '-s', '--no-print-directory', 'show',
                                        "--eval=show: #{needs}\n\t@echo '$(RUNRUBY)'; echo '$(TEST_EXCLUDES)'",
                                        chdir: tree).lines(chomp: true).last(2)
    abort "make has linked the library in #{tree} again" unless library == File.binread(self.class.library(tree))
  end

  # KNOWNBUGS.rb, the third part of `make test`, is empty in a release.
  def files
    Dir.glob(%w[basictest/runner.rb bootstraptest/test_*.rb test/ruby/**/test_*.rb], base: @tree).sort
  end

  # A test skips unless it is in a git checkout, so none around the tree may show.
  def run(file, log, tracer = [])
    system(ENVIRONMENT.merge('GIT_CEILING_DIRECTORIES' => File.dirname(@tree)),
           *OFFLINE, *TIME_LIMIT, *tracer, 'sh', '-c', command(file), 'sh', *@options,
           chdir: @tree, in: File::NULL, %i[out err] => [log, 'w'])
  end

  private

  # What `make test-all` builds first. MJIT's tests find its header through that library.
  def needs
    File.exist?(File.join(@tree, 'mjit_config.h')) ? 'programs mjit_build_dir.so' : 'programs'
  end

  # The commands of common.mk, for one file.
  def command(file)
    case file
    when /\Abasictest/ then "#{@runruby} #{file}"
    when /\Atest/ then %(#{@runruby} "$@" test/runner.rb --ruby="#{@runruby}" #{@excludes} #{file})
    else %(#{@runruby} bootstraptest/runner.rb --ruby="ruby -I./lib --disable-gems" -q #{file})
    end
  end
end
