version: 1
sources:
  orders: {type: csv, path: orders.csv, context: {orders: One row for each order.}}
