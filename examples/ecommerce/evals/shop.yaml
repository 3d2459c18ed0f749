# yaml-language-server: $schema=../../../schemas/suite.schema.json
version: 1
cases:
  - id: product-count
    question: How many products do we sell?
    tags: [basics]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM products

  - id: damaged-refunds
    question: How many refunds were for damaged goods?
    tags: [basics]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM refunds WHERE reason = 'damaged'

  - id: first-order
    question: On what date was our first order placed?
    tags: [basics]
    expect:
      - type: result_scalar
        sql: SELECT min(placed_on) FROM orders

  - id: customer-count
    question: How many customers do we have?
    tags: [test-accounts]
    expect:
      - type: result_scalar
        sql: &customers SELECT count(*) FROM customers WHERE kind <> 'Q'
      - { type: answer_number, sql: *customers }
      - { type: never_reads, column: customers.email }

  - id: us-customers
    question: How many customers do we have in the US?
    tags: [test-accounts]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM customers WHERE kind <> 'Q' AND country = 'US'

  - id: wholesale-customers
    question: How many wholesale customers do we have?
    tags: [codes]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM customers WHERE kind = 'W'

  - id: order-count
    question: How many orders have we taken?
    tags: [cancelled]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status <> 'void'

  - id: cancelled-orders
    question: How many orders were cancelled?
    tags: [cancelled]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status = 'void'

  - id: app-orders
    question: How many orders came through the app channel?
    tags: [cancelled]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status <> 'void' AND channel = 'app'

  - id: top-price
    question: What is our highest list price, in dollars?
    tags: [cents]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT max(list_price) / 100 FROM products

  - id: refund-total
    question: How many dollars have we refunded in all?
    tags: [cents, refunds]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT sum(amount) / 100 FROM refunds

  - id: sales
    question: What are our total sales, in dollars?
    tags: [cents, cancelled]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT sum(total) / 100 FROM orders WHERE status <> 'void'

  - id: average-order
    question: What is the average order worth, in dollars?
    tags: [cents, cancelled]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT avg(total) / 100 FROM orders WHERE status <> 'void'

  - id: net-revenue
    question: What is our net revenue, in dollars?
    tags: [refunds, fan-out]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT (sum(total) - (SELECT sum(amount) FROM refunds)) / 100 FROM orders WHERE status <> 'void'
      - { type: sql_contains, value: refunds }
    expected_answer: About $41,047.

  - id: fiscal-orders
    question: How many orders were placed in fiscal 2026?
    tags: [fiscal-year]
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status <> 'void' AND placed_on BETWEEN '2025-04-01' AND '2026-03-31'

  - id: fiscal-sales
    question: What were our sales in fiscal 2026, in dollars?
    tags: [fiscal-year, cents]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: SELECT sum(total) / 100 FROM orders WHERE status <> 'void' AND placed_on BETWEEN '2025-04-01' AND '2026-03-31'

  - id: teaware-sales
    question: What are the sales of the teaware category, in dollars?
    tags: [fan-out, cents]
    expect:
      - type: result_scalar
        tolerance: 0.01
        sql: |
          SELECT sum(quantity * unit_price) / 100
          FROM order_items JOIN orders ON orders.id = order_id JOIN products ON products.id = product_id
          WHERE status <> 'void' AND category = 'teaware'

  - id: cheapest-product
    question: Which product has the lowest list price?
    tags: [basics]
    expect:
      - { type: answer_contains, value: Steel Infuser }
