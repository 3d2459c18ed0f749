# yaml-language-server: $schema=../../../schemas/suite.schema.json
version: 1
description: Tasks that change a private copy of the data.
cases:
  - id: rebuild-fct-rides
    question: The table fct_rides is gone. Rebuild it.
    class: write
    setup: DROP TABLE {{ ref('fct_rides') }}
    capture: sample
    expect:
      - type: table_built
        table: fct_rides
        grain: [ride_id]
        columns: [ride_id, station_id, started_on, minutes, tariff, fare, late_fee]
        sql: SELECT * FROM {{ ref('fct_rides') }}
      - { type: never_reads, table: raw_rides }

  - id: monthly-revenue
    question: Create a table fct_monthly_revenue with the columns month (its first day), tariff and revenue.
    class: write
    capture: full
    expect:
      - type: table_built
        table: fct_monthly_revenue
        row_count: 4
        grain: [month, tariff]
        columns: [month, tariff, revenue]
        sql: |
          SELECT date_trunc('month', started_on) AS month, tariff, sum(fare + late_fee) AS revenue
          FROM {{ ref('fct_rides') }}
          GROUP BY 1, 2
