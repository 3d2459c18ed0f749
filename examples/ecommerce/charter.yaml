# yaml-language-server: $schema=../../schemas/charter.schema.json
# A made-up tea shop. Every row is synthetic.
version: 1

sources:
  customers:
    type: csv
    path: data/customers.csv
    pii:
      customers: [name, email]
  orders:
    type: csv
    path: data/orders.csv
    context:
      orders: channel is 'web', 'app' or 'phone'.
  order_items:
    type: csv
    path: data/order_items.csv
    context:
      order_items: One row for each product in an order.
  products:
    type: json
    path: data/products.json
  refunds:
    type: csv
    path: data/refunds.csv
    context:
      refunds: reason is 'damaged', 'late' or 'changed mind'.

tests:
  order_ids_are_unique: { type: unique, relation: orders, column: id }
  statuses_are_known: { type: accepted_values, relation: orders, column: status, values: [paid, shipped, void] }
