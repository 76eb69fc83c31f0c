# frozen_string_literal: true

# The tutorial's Ruby application. One of its call sites is megamorphic.
module Shop
  NAMES = %w[Book Lamp Chair Kettle Radio Clock Plant Scarf].freeze
  KINDS = NAMES.map.with_index(1) do |name, number|
    const_set(name, Class.new { define_method(:cents) { 100 * number } })
  end
  BASKET = Array.new(400) { |index| KINDS[index % KINDS.size].new }

  def self.total(items)
    items.sum { |item| item.cents * 120 / 100 }
  end

  def self.call(_env)
    [200, { 'content-type' => 'text/plain' }, ["#{total(BASKET)}\n"]]
  end
end

run Shop
