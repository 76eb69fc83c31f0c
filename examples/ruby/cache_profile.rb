# frozen_string_literal: true

# Counts the inline method cache's hits and misses for each call site, in all threads of the
# current Ractor. It loads no other library, so the program runs as it would without it.
#
#   profile = CacheProfile.new
#   profile.record { render(page) }
#   puts profile.report(top: 5)
class CacheProfile
  # A call site that has missed. `reasons` and `classes` count its misses.
  Site = Struct.new(:path, :lineno, :method_id, :reasons, :classes, :hits) do
    def misses
      reasons.values.sum
    end
  end

  # A receiver may be a BasicObject or a proxy, and a class may redefine `name`.
  CLASS_OF = Kernel.instance_method(:class)
  KIND_OF = Kernel.instance_method(:kind_of?)
  NAME_OF = Module.instance_method(:name)
  OWN_FILES = [__FILE__, File.join(File.dirname(__FILE__), 'cache_report.rb')].freeze
  CLASSES_SHOWN = 3
  private_constant :CLASS_OF, :KIND_OF, :NAME_OF, :OWN_FILES, :CLASSES_SHOWN

  def self.supported?
    TracePoint.method_defined?(:callcache_id)
  end

  def initialize
    @hits = hits = Hash.new(0)
    @sites = {}
    @tracepoints = [
      TracePoint.new(:inline_cache_hit) { |event| hits[event.callcache_id] += 1 },
      TracePoint.new(:inline_cache_miss) { |event| count_miss(event) }
    ]
  end

  def start
    @tracepoints.each(&:enable)
    self
  end

  def stop
    @tracepoints.each(&:disable)
    self
  end

  def record
    start
    yield
  ensure
    stop
  end

  # The sites that missed, worst first.
  def sites
    @sites.each { |id, site| site.hits = @hits[id] }
    found = @sites.values.reject { |site| OWN_FILES.include?(site.path) }
    found.sort_by { |site| [-site.misses, site.path.b, site.lineno, site.method_id] }
  end

  def report(top: 10)
    all = sites
    lines = [summary(all.sum(&:misses))]
    lines << '' << '  misses     hits  site' unless all.empty?
    lines.concat(all.first(top).flat_map { |site| describe(site) }).join("\n")
  end

  private

  def count_miss(event)
    site = @sites[event.callcache_id] || add_site(event)
    site.reasons[event.cache_reason] += 1
    site.classes[class_name(event.self)] += 1
  end

  # Made first and stored last, as another thread may be adding the same site.
  def add_site(event)
    site = Site.new(event.path, event.lineno, event.method_id, Hash.new(0), Hash.new(0))
    @sites[event.callcache_id] ||= site
  end

  def class_name(receiver)
    return "#<Class:#{module_name(receiver)}>" if KIND_OF.bind_call(receiver, Module)

    module_name(CLASS_OF.bind_call(receiver))
  end

  def module_name(mod)
    NAME_OF.bind_call(mod) || '(anonymous)'
  end

  def summary(misses)
    hits = @hits.values.sum
    rate = (hits + misses).zero? ? '' : format(', %.2f%% hit rate', 100.0 * hits / (hits + misses))
    "Inline method caches: #{hits} hits, #{misses} misses#{rate}"
  end

  def describe(site)
    [format('%<misses>8d %<hits>8d  %<place>s', misses: site.misses, hits: site.hits, place: place(site)),
     "#{' ' * 19}why: #{tally(site.reasons, site.reasons.size)}",
     "#{' ' * 19}for: #{tally(site.classes, CLASSES_SHOWN)}"]
  end

  def place(site)
    "#{text(site.path)}:#{site.lineno} #{text(site.method_id)}"
  end

  def tally(counts, limit)
    shown = counts.min_by(limit) { |name, count| [-count, name.to_s.b] }
    parts = shown.map { |name, count| "#{text(name)} #{count}" }
    parts << "and #{counts.size - limit} more" if counts.size > limit
    parts.join(', ')
  end

  # Names come from the program, and must not control the terminal.
  def text(name)
    utf8 = name.to_s.b.force_encoding(Encoding::UTF_8)
    utf8.scrub { |bytes| bytes.b.dump[1..-2] }.gsub(/[\p{Cc}\p{Cf}]/) { |char| char.dump[1..-2] }
  end
end
