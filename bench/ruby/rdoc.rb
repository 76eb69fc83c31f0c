# frozen_string_literal: true

# A real workload: RDoc turns the comments of three of Ruby's libraries into HTML.
#
# Usage: ruby rdoc.rb ROUNDS
require 'rbconfig'
require 'rdoc'

texts = %w[optparse.rb erb.rb rdoc/markup.rb].map do |name|
  source = File.read(File.join(RbConfig::CONFIG['rubylibdir'], name), encoding: 'UTF-8')
  source.lines.grep(/\A *#/).map { |line| line.sub(/\A *# ?/, '') }.join
end

Integer(ARGV.fetch(0)).times do
  texts.each { |text| RDoc::Markup::ToHtml.new(RDoc::Options.new).convert(text) }
end
