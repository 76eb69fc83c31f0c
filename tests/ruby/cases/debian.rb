# frozen_string_literal: true

# Run by builds/debian.bats, with Debian's load path ahead of this Ruby's own.
require_relative '../support/cases'

# For each library, a call into its extension, the result, and the method's name.
CALLS = {
  'bigdecimal' => ['BigDecimal("1.5").mult(2, 0).to_i', 3, :mult],
  'date' => ['Date.new(2000, 2, 29).yday', 60, :yday],
  'digest/sha2' => ['Digest::SHA256.new.digest_length', 32, :digest_length],
  'ffi' => ['FFI::MemoryPointer.new(:int).write_int(7).read_int', 7, :read_int],
  'json' => ['JSON::Parser.new("[1]").parse', [1], :parse],
  'msgpack' => ['MessagePack::Packer.new.write(1).to_s', "\x01", :write],
  'objspace' => ['ObjectSpace.memsize_of(1)', 0, :memsize_of],
  'openssl' => ['OpenSSL::BN.new(255).num_bits', 8, :num_bits],
  'psych' => ['Psych.libyaml_version.size', 3, :libyaml_version],
  'ripper' => ['Ripper.new("1").error?', false, :error?],
  'zlib' => ['Zlib.crc32("a")', 3_904_355_907, :crc32]
}.freeze

CALLS.each do |library, (call, result, name)|
  check library do
    require library
    site = fresh_site(call)
    events = observe { 3.times { assert_equal result, site.call(nil) } }
    assert_equal %i[cold monomorphic monomorphic], events.select { |event| event.method_id == name }.map(&:reason)
  end
end

check 'ruby-prof, which has hooks of its own, counts the same with the events on' do
  require 'ruby-prof'
  object = class_with.new
  site = fresh_site
  profile = nil
  events = observe { profile = RubyProf::Profile.profile { 100.times { site.call(object) } } }
  assert_equal [100, 100], [events.size, profile.threads.first.methods.find { |each| each.method_name == :f }.called]
end

check "all of them are Debian's files, and Debian's libruby is not loaded" do
  files = File.read('/proc/self/maps').scan(%r{/\S+\.so\S*}).uniq
  prefix = File.expand_path('../..', File.readlink('/proc/self/exe'))
  ours = files.select { |file| file.start_with?(prefix) }.grep_v(%r{/enc/})
  assert_equal [files.grep(/libruby/), 1], [ours, ours.size]
end
