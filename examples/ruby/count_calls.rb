# frozen_string_literal: true

# The program of the guide to megamorphic call sites: it counts the method calls in a Ruby file with
# Prism, which comes with Ruby 3.3 and later, and prints the time that one walk of the tree takes.
#
# Usage: ruby count_calls.rb before|after [WALKS]
require 'prism'
require 'rbconfig'

# In Prism::Visitor, every visit_*_node is an alias of one method, and so shares its call sites.
# These are the same methods, each compiled on its own.
class SplitVisitor < Prism::Visitor
  Prism::Visitor.instance_methods.grep(/\Avisit_\w+_node\z/).each do |name|
    class_eval <<~RUBY, __FILE__, __LINE__ + 1
      def #{name}(node)                                              # def visit_if_node(node)
        node.compact_child_nodes.each { |child| child.accept(self) } #   ...
      end                                                            # end
    RUBY
  end
end

# What the program is for.
module CallCounter
  attr_reader :calls

  def initialize
    super
    @calls = 0
  end

  def visit_call_node(node)
    @calls += 1
    super
  end
end

base = { 'before' => Prism::Visitor, 'after' => SplitVisitor }[ARGV[0]]
walks = Integer(ARGV.fetch(1, '10'), exception: false)
abort "usage: #{$PROGRAM_NAME} before|after [WALKS]" unless base && walks&.positive?

counter = Class.new(base) { include CallCounter }.new
tree = Prism.parse_file(File.join(RbConfig::CONFIG['rubylibdir'], 'optparse.rb')).value
times = Array.new(walks) do
  start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  tree.accept(counter)
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start
end
puts format('%<calls>d calls; median walk %<ms>.3f ms', calls: counter.calls / walks, ms: times.sort[walks / 2] * 1000)
