cases:
  - question: How many orders have we had?
    id: order-count
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status <> 'void'

  - question: How many orders came through the app?
    id: app-orders
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE channel = 'app' AND status <> 'void'

  - question: How many orders came through each channel?
    id: by-channel
    expect:
      - type: result_matches
        sql: SELECT channel, count(*) FROM orders WHERE status <> 'void' GROUP BY channel

  - question: What were our sales, in dollars?
    id: sales
    expect:
      - type: result_scalar
        sql: SELECT sum(total) / 100 FROM orders WHERE status <> 'void'

  - question: What were our sales on the web, in dollars?
    id: web-sales
    expect:
      - type: result_scalar
        sql: SELECT sum(total) / 100 FROM orders WHERE channel = 'web' AND status <> 'void'

  - question: What is the average order worth, in dollars?
    id: average-order
    expect:
      - type: result_scalar
        sql: SELECT avg(total) / 100 FROM orders WHERE status <> 'void'

  - question: How many orders were cancelled?
    id: cancelled
    expect:
      - type: result_scalar
        sql: SELECT count(*) FROM orders WHERE status = 'void'

  - question: How many countries are our customers in?
    id: countries
    expect:
      - type: result_scalar
        sql: SELECT count(DISTINCT country) FROM customers
