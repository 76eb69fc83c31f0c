# frozen_string_literal: true

# The tutorial's Rails application. One line of its view is slow, and one call site in /basket is megamorphic.
require 'active_record'
require 'action_controller/railtie'

ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: 'shop.sqlite3', pool: 8)
ActiveRecord::Base.connection.execute('create table if not exists products (id integer primary key, sku, cents)')
ActiveRecord::Base.connection.execute('create table if not exists orders (id integer primary key, product_id integer)')

class Order < ActiveRecord::Base; end

class Product < ActiveRecord::Base
  has_many :orders
end

KINDS = %w[Book Lamp Chair Kettle Radio Clock Plant Scarf].map.with_index(1) do |name, number|
  Object.const_set(name, Class.new { define_method(:cents) { 100 * number } })
end
BASKET = Array.new(4000) { |index| KINDS[index % KINDS.size].new }

class ShopController < ActionController::Base
  prepend_view_path File.expand_path('views')

  def catalogue
    @products = Product.all
    @sold = Order.group(:product_id).count
  end

  def basket
    render plain: "#{BASKET.sum { |item| item.cents * 120 / 100 }}\n"
  end
end

class Shop < Rails::Application
  config.eager_load = true
  config.cache_classes = true
  config.logger = Logger.new($stderr, level: :error)
  config.log_level = :error
  config.secret_key_base = SecureRandom.hex(64)
  routes.append do
    root 'shop#catalogue'
    get 'basket', to: 'shop#basket'
  end
end

Product.transaction do
  40.times { |i| Product.create!(sku: "P#{i}", cents: 100 + i, orders: Array.new(5) { Order.new }) } if Product.none?
end

run Shop.initialize!
