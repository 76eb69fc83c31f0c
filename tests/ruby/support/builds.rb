# frozen_string_literal: true

# The builds that the matrix and the benchmarks share. Each is made once, and keeps its tree.
module Builds
  PROBESMITH = ENV.fetch('PROBESMITH') { File.expand_path('../../../_build/probesmith', __dir__) }
  Build = Struct.new(:ruby, :tree)

  module_function

  def patched(release)
    build("ruby@#{release}", "ruby@#{release}")
  end

  def stock(release)
    build("ruby@#{release}-stock", "ruby@#{release}", '--stock')
  end

  def build(name, spec, *options)
    system(PROBESMITH, 'build', spec, '--keep', *options) or abort "cannot build #{name}"
    Build.new(File.join(output(PROBESMITH, 'prefix', name).chomp, 'bin/ruby'),
              output(PROBESMITH, 'prefix', '--tree', name).chomp)
  end

  def output(*command, **options)
    text = IO.popen(command, **options, &:read)
    abort "failed: #{command.join(' ')}\n#{text}" unless Process.last_status.success?
    text
  end
end
