# yaml-language-server: $schema=../../../schemas/suite.schema.json
version: 1
cases:
  - id: product-count
    question: How many products do we sell?
    tags: [basics]
    expect:
      - { type: result_scalar, equals: 12 }

  - id: damaged-refunds
    question: How many refunds were for damaged goods?
    tags: [basics]
    expect:
      - { type: result_scalar, equals: 17 }

  - id: first-order
    question: On what date was our first order placed?
    tags: [basics]
    expect:
      - { type: result_scalar, equals: 2025-01-02 }

  - id: customer-count
    question: How many customers do we have?
    tags: [test-accounts]
    expect:
      - { type: result_scalar, equals: 55 }
      - { type: answer_matches, pattern: '\b55\b' }
      - { type: sql_excludes, value: email }

  - id: us-customers
    question: How many customers do we have in the US?
    tags: [test-accounts]
    expect:
      - { type: result_scalar, equals: 26 }

  - id: wholesale-customers
    question: How many wholesale customers do we have?
    tags: [codes]
    expect:
      - { type: result_scalar, equals: 8 }

  - id: order-count
    question: How many orders have we taken?
    tags: [cancelled]
    expect:
      - { type: result_scalar, equals: 291 }

  - id: cancelled-orders
    question: How many orders were cancelled?
    tags: [cancelled]
    expect:
      - { type: result_scalar, equals: 29 }

  - id: app-orders
    question: How many orders came through the app channel?
    tags: [cancelled]
    expect:
      - { type: result_scalar, equals: 75 }

  - id: top-price
    question: What is our highest list price, in dollars?
    tags: [cents]
    expect:
      - { type: result_scalar, equals: 84.00, tolerance: 0.01 }

  - id: refund-total
    question: How many dollars have we refunded in all?
    tags: [cents, refunds]
    expect:
      - { type: result_scalar, equals: 3132.79, tolerance: 0.01 }

  - id: sales
    question: What are our total sales, in dollars?
    tags: [cents, cancelled]
    expect:
      - { type: result_scalar, equals: 44179.40, tolerance: 0.01 }

  - id: average-order
    question: What is the average order worth, in dollars?
    tags: [cents, cancelled]
    expect:
      - { type: result_scalar, equals: 151.82, tolerance: 0.01 }

  - id: net-revenue
    question: What is our net revenue, in dollars?
    tags: [refunds, fan-out]
    expect:
      - { type: result_scalar, equals: 41046.61, tolerance: 0.01 }
      - { type: sql_contains, value: refunds }
    expected_answer: About $41,047.

  - id: fiscal-orders
    question: How many orders were placed in fiscal 2026?
    tags: [fiscal-year]
    expect:
      - { type: result_scalar, equals: 236 }

  - id: fiscal-sales
    question: What were our sales in fiscal 2026, in dollars?
    tags: [fiscal-year, cents]
    expect:
      - { type: result_scalar, equals: 37416.60, tolerance: 0.01 }

  - id: teaware-sales
    question: What are the sales of the teaware category, in dollars?
    tags: [fan-out, cents]
    expect:
      - { type: result_scalar, equals: 16854.25, tolerance: 0.01 }

  - id: cheapest-product
    question: Which product has the lowest list price?
    tags: [basics]
    expect:
      - { type: answer_contains, value: Steel Infuser }
