# frozen_string_literal: true

# Counts of calls by the meter, which needs no privilege. PROBESMITH names the tracer.
require_relative '../support/cases'
require 'json'
require 'rbconfig'
require 'tempfile'

def functions(code)
  Tempfile.create(%w[calls .json]) do |file|
    system(ENV.fetch('PROBESMITH'), 'calls', '--via', 'meter', '--no-time', '-o', file.path, '--',
           RbConfig.ruby, '--disable-gems', '-e', code, err: File::NULL, exception: true)
    JSON.parse(File.read(file.path, encoding: 'UTF-8')).fetch('functions')
  end
end

{ 'a method' => ['f', 'def f; end; 100.times { f }'],
  'a C method' => ['succ', '100.times { "a".send(:succ) }'],
  'define_method' => ['f', 'Object.define_method(:f) {}; 100.times { f }'],
  'a method that raises' => ['f', 'def f; raise; end; 100.times { f rescue nil }'],
  'a return from a block' => ['f', 'def f; [1].each { return }; end; 100.times { f }'],
  'threads' => ['f', 'def f; end; Array.new(4) { Thread.new { 25.times { f } } }.each(&:join)'] }.each do |title, row|
  check "100 calls and returns: #{title}" do
    name, code = row
    found = functions(code).select { |function| function['name'] == name && function['package'] != 'Integer' }
    assert_equal([[100, 100]], found.map { |function| function.values_at('calls', 'returns') })
  end
end
