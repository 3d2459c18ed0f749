version: 1
description: Uses every key of the suite's schema.
fingerprint: fp-0123456789abcdef01234567
cases:
  - question: What did we earn?
    id: earnings
    tags: [finance]
    covers: [orders]
    expected_answer: About $512.
    expect:
      - { type: answer_contains, value: 512 }
      - { type: answer_matches, pattern: '\d+' }
      - { type: sql_contains, value: refunded }
      - { type: sql_excludes, value: email }
      - { type: result_scalar, equals: 512, tolerance: 1%, query: any, column: total }
      - { type: result_scalar, sql: SELECT 512 }
      - { type: answer_excludes, value: sorry }
      - { type: answer_number, equals: 512, tolerance: 0.5 }
      - { type: result_matches, sql: [SELECT 1, SELECT 2], ordered: true, extra_columns: false, query: last }
      - { type: result_matches, rows: [[north, 1, null]], tolerance: 1% }
      - { type: reads, table: orders }
      - { type: never_reads, column: orders.email }
    then:
      - question: And in February?
        expected_answer: About $212.
        expect: [{ type: answer_number, sql: SELECT 211.7 }]
  - question: Rebuild totals.
    class: write
    setup: DROP TABLE totals
    teardown: DROP TABLE totals
    builds: [totals]
    capture: sample
    expect:
      - { type: table_built, table: totals, row_count: 2, grain: [region], columns: [region, total], sql: FROM totals }
