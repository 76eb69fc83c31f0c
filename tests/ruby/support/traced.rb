# frozen_string_literal: true

require_relative 'cases'
require_relative 'copy'
require_relative 'recorder'

# Cases that run a program under bpftrace from its start. Declare them with `traced`, and then call
# `check_traced`, which runs them all in one recording.
module Traced
  Case = Struct.new(:title, :code, :probes, :options, :assertion, :pid, :output)

  # The block is given the program's events and its output.
  def traced(title, code, probes, *options, &assertion)
    at_exit { raise 'check_traced must follow the last `traced`' if @traced.any? } unless @traced
    (@traced ||= []) << Case.new(title, code, probes, options, assertion)
  end

  def check_traced
    events = record_traced
    @traced.each { |one| check(one.title) { one.assertion.call(events.fetch(one.pid, []), one.output) } }
    @traced.clear
  end

  # Every return closes the innermost entry of its fiber, at the same depth, and none stays open.
  def assert_nested(events)
    assert events.any?, 'no probe fired'
    events.group_by(&:id).each_value do |own|
      assert_equal([], own.each_with_object([]) { |event, stack| nest(event, stack) })
    end
  end

  private

  def record_traced
    copies = @traced.map(&:probes).uniq.to_h { |probes| [probes, Copy.new] }
    Recorder.record(copies.invert) do
      @traced.each { |one| one.pid, one.output = copies[one.probes].run(one.code, *one.options) }
    end
  end

  def nest(event, stack)
    frame = [event.klass, event.name, event.depth]
    return assert_equal(stack.pop, frame) unless event.entry?

    assert stack.empty? || stack.last.last < event.depth, "#{event.step} is no deeper than its caller"
    stack << frame
  end
end

TOPLEVEL_BINDING.receiver.extend(Traced)
