# frozen_string_literal: true

# Which call sites of a program miss the inline method cache, for which classes, and why?
#
#   ruby -r/path/to/cache_report.rb app.rb
#
# The report goes to standard error at exit. CACHE_REPORT_TOP sets the number of sites (10).
# A forked child reports too, and its counts include its parent's up to the fork.
require_relative 'cache_profile'

unless CacheProfile.supported?
  abort 'cache_report: this Ruby has no inline cache events; ' \
        'make one with `probesmith build ruby` and run it with `probesmith exec ruby`'
end

top = ENV.fetch('CACHE_REPORT_TOP', '10')
abort "cache_report: CACHE_REPORT_TOP must be a number of sites, not #{top.dump}" unless top.b.match?(/\A\d{1,9}\z/)

profile = CacheProfile.new
errors = $stderr # the program may replace it, and `warn` is silent under -W0

# Registered before the program's own handlers, so it runs after them.
at_exit { errors.puts profile.stop.report(top: top.to_i) }
profile.start
