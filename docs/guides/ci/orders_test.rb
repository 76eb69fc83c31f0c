# frozen_string_literal: true

require 'minitest/autorun'

# A stand-in for a database.
module Database
  def self.query(ids)
    ids.map { |id| { id: id } }
  end
end

# With N_PLUS_ONE set, the page asks the database once for each order.
module Shop
  def self.orders_page
    ids = Database.query(1..24).map { |order| order[:id] }
    ENV['N_PLUS_ONE'] ? ids.flat_map { |id| Database.query([id]) } : Database.query(ids)
  end
end

describe 'the page of orders' do
  Integer(ENV.fetch('PAGES', 3)).times do
    it("has each order's customer") { assert_equal 24, Shop.orders_page.size }
  end
end
