# frozen_string_literal: true

# The tutorial's Rails application. One line of its view is slow, and one in /basket throws compiled code away.
require 'active_record'
require 'action_controller/railtie'

ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: 'shop.sqlite3', pool: 8)
ActiveRecord::Base.connection.execute('create table if not exists products (id integer primary key, sku, cents)')
ActiveRecord::Base.connection.execute('create table if not exists orders (id integer primary key, product_id integer)')

class Order < ActiveRecord::Base; end

class Product < ActiveRecord::Base
  has_many :orders
end

Basket = Struct.new(:prices)

module Taxed
  PERCENT = 20

  def total
    prices.sum * (100 + PERCENT) / 100
  end
end

class ShopController < ActionController::Base
  prepend_view_path File.expand_path('views')

  def catalogue
    @products = Product.all
    @sold = Order.group(:product_id).count
  end

  def basket
    basket = Basket.new(Product.pluck(:cents)).extend(Taxed)
    render plain: "#{basket.total}\n"
  end
end

# Few ask for this page, and it keeps Ruby's lock for a long while.
class ForecastController < ActionController::Base
  def show
    day = total = 0
    total += Math.sin(day).abs while (day += 1) < 12_000_000
    render plain: "#{total.round}\n"
  end
end

# Each request leaves a block behind, and with it the whole request.
class WatchController < ActionController::Base
  def show
    ActiveSupport::Notifications.subscribe('price.shop') { |*, price| logger.info("#{request.ip} saw #{price}") }
    render plain: "watching\n"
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
    get 'forecast', to: 'forecast#show'
    get 'watch', to: 'watch#show'
  end
end

Product.transaction do
  40.times { |i| Product.create!(sku: "P#{i}", cents: 100 + i, orders: Array.new(5) { Order.new }) } if Product.none?
end

run Shop.initialize!
