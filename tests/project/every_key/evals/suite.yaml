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
