# frozen_string_literal: true

# Loaded ahead of Ruby's test/ruby, so that a hook runs Ruby code before every call.
TracePoint.new(:inline_cache_hit, :inline_cache_miss) { nil }.enable
