# frozen_string_literal: true

# The cache events as a C extension sees them.
require_relative '../support/cases'
require 'extension'

object = class_with.new

def calls_of_f(mask, site, object)
  Extension.record(mask) { 3.times { site.call(object) } }.select { |_, name| name == :f }
end

check 'a C hook gets the event, and the same site and reason as TracePoint' do
  site = fresh_site
  rows = calls_of_f(Extension::HIT | Extension::MISS, site, object)
  id = observe { site.call(object) }.first.site
  assert_equal [[Extension::MISS, :f, id, :cold]] + ([[Extension::HIT, :f, id, :monomorphic]] * 2), rows
end

check 'a C hook gets only the event that it asked for' do
  assert_equal [Extension::MISS], calls_of_f(Extension::MISS, fresh_site, object).map(&:first)
end

check 'a catch-all C hook gets neither' do
  flags = nil
  observe { flags = calls_of_f(Extension::ALL, fresh_site, object).map(&:first) }
  assert_equal [true, []], [flags.any?, flags & [Extension::HIT, Extension::MISS]]
end
