# frozen_string_literal: true

require 'tempfile'

# Records with bpftrace the probes that code given by -e fires. Attaching takes seconds, so one
# recording serves many programs.
class Recorder
  CALL = 'str(arg0), str(arg1), str(arg2), arg3, arg4'
  METHOD_PROBES = %w[method-entry method-return cmethod-entry cmethod-return].freeze
  CACHE_PROBES = %w[inline-cache-hit inline-cache-miss].freeze
  CALL_PROBES = (METHOD_PROBES + CACHE_PROBES).freeze
  OURS = 'str(arg2) == "-e"'

  # For each probe: which events to keep, the format of its last argument, and its arguments in
  # Event's order. Integer#abs stands for the methods that some versions define in <internal:...>.
  CLAUSES = {
    **METHOD_PROBES.to_h { |probe| [probe, [%(#{OURS} || str(arg1) == "abs"), '%lu', "#{CALL}, arg5"]] },
    **CACHE_PROBES.to_h { |probe| [probe, [OURS, '%s', "#{CALL}, str(arg5)"]] },
    'method-cache-clear' => ['str(arg1) == "-e"', '%d', 'str(arg0), str(arg3), str(arg1), arg2, 0, 0'],
    **%w[parse-begin parse-end].to_h { |probe| [probe, ['1', '%d', '"-", "-", str(arg0), arg1, 0, 0']] }
  }.freeze

  # id is the fiber or the call site; detail is the frame or the reason.
  Event = Struct.new(:time, :pid, :probe, :klass, :name, :path, :line, :id, :detail) do
    def entry?
      probe.end_with?('entry')
    end

    def depth
      Integer(detail) >> 8
    end

    # Such as "> A#f", "< A.f" for a singleton method, or "! A#f" for one that is unwound.
    def step
      flags = Integer(detail)
      "#{entry? ? '>' : %w[< !][flags & 1]} #{klass}#{flags.anybits?(2) ? '.' : '#'}#{name}"
    end
  end

  # Attaches to the probes of each Copy while the block runs. Gives each process's events in order.
  def self.record(probes_of_copy)
    recorder = new(probes_of_copy)
    recorder.await(/tick\n/)
    yield
    recorder.events
  ensure
    recorder&.detach
  end

  def initialize(probes_of_copy)
    clauses = probes_of_copy.flat_map { |copy, probes| probes.map { |probe| clause(copy.file, probe) } }
    program = ['interval:ms:50 { printf("tick\n"); }', *clauses].join("\n")
    @log = Tempfile.new('bpftrace')
    @pid = spawn({ 'BPFTRACE_PERF_RB_PAGES' => '4096' }, 'bpftrace', '-B', 'none', '-e', program,
                 %i[out err] => @log)
  end

  # Waits for output after this moment. bpftrace prints no tick until it has attached every probe.
  def await(pattern)
    from = @log.size
    2400.times do
      return if File.binread(@log, nil, from).match?(pattern)

      @pid = nil if Process.wait(@pid, Process::WNOHANG)
      break unless @pid

      sleep 0.05
    end
    raise "bpftrace failed: #{File.binread(@log)[0, 2000]}"
  end

  # On a signal, bpftrace drops what it has yet to print. It has caught up once it prints only ticks.
  def events
    await(/(?:tick\n){4}/)
    text = File.read(@log, encoding: 'UTF-8')
    raise "bpftrace: #{text[/Lost \d+ events/]}" if text.match?(/Lost \d+ events/)

    text.scan(/\x1e([^\x1d]*)\x1d/).map { |(record)| parse(record) }.sort_by(&:time).group_by(&:pid)
  end

  # bpftrace can miss a signal.
  def detach
    while @pid && !Process.wait(@pid, Process::WNOHANG)
      Process.kill(:INT, @pid)
      sleep 0.1
    end
    @log.close!
  end

  private

  def clause(file, probe)
    condition, last, arguments = CLAUSES.fetch(probe)
    format = ['\x1e%llu', '%d', probe, '%s', '%s', '%s', '%d', '%lu', last].join('\x1f')
    %(usdt:#{file}:ruby:#{probe.gsub('-', '__')} /#{condition}/ { printf("#{format}\\x1d", nsecs, pid, #{arguments}); })
  end

  def parse(record)
    event = Event.new(*record.split("\x1f", -1))
    %i[time pid line id].each { |field| event[field] = Integer(event[field]) }
    event
  end
end
