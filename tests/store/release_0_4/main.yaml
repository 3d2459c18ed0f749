version: 1
cases:
  - id: count
    question: SELECT count(*) FROM orders
    expect: [{type: result_scalar, equals: 3}]
    then: [{question: SELECT max(id) FROM orders, expect: [{type: result_scalar, equals: 3}]}]
  - id: kept
    question: What did we keep?
    expect: [{type: result_scalar, sql: SELECT sum(amount) FROM orders WHERE NOT refunded}]
  - id: north
    question: How many orders came from the north?
    expect: [{type: result_matches, sql: SELECT count(*) FROM orders WHERE region = 'north'}]
  - id: build
    class: write
    question: CREATE TABLE t AS FROM orders
    expect: [{type: table_built, table: t, row_count: 3}]
