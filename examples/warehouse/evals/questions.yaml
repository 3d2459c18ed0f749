# yaml-language-server: $schema=../../../schemas/suite.schema.json
version: 1
description: Questions graded against reference SQL.
cases:
  - id: ride-count
    question: How many rides have there been?
    covers: [fct_rides]
    expect:
      - type: answer_number
        sql: SELECT count(*) FROM {{ ref('fct_rides') }}
      - { type: never_reads, table: raw_rides }

  - id: revenue
    question: What is our total revenue?
    covers: [fct_rides]
    expect:
      - type: answer_number
        sql: SELECT sum(fare + late_fee) FROM {{ ref('fct_rides') }}

  - id: long-ride-share
    question: What share of our rides are long rides?
    covers: [fct_rides]
    expect:
      - type: answer_number
        sql: SELECT avg(CASE WHEN minutes > 45 THEN 1.0 ELSE 0 END) FROM {{ ref('fct_rides') }}

  - id: stations-by-rides
    question: List every station with its number of rides, busiest first.
    covers: [dim_stations]
    expect:
      - type: result_matches
        ordered: true
        sql: SELECT station, rides FROM {{ ref('dim_stations') }} ORDER BY rides DESC

  - id: idle-stations
    question: Which stations have had no rides?
    covers: [dim_stations]
    expect:
      - type: result_matches
        sql:
          - SELECT station FROM {{ ref('dim_stations') }} WHERE rides = 0
          - SELECT station_id FROM {{ ref('dim_stations') }} WHERE rides = 0

  - id: district-revenue
    question: What is the revenue of each district?
    covers: [fct_rides, dim_stations]
    expect:
      - type: result_matches
        tolerance: 0.01
        sql: |
          SELECT district, sum(fare + late_fee)
          FROM {{ ref('fct_rides') }} JOIN {{ ref('dim_stations') }} USING (station_id)
          GROUP BY district
    then:
      - question: And in April 2026 alone?
        expect:
          - type: result_matches
            tolerance: 0.01
            sql: |
              SELECT district, sum(fare + late_fee)
              FROM {{ ref('fct_rides') }} JOIN {{ ref('dim_stations') }} USING (station_id)
              WHERE started_on BETWEEN '2026-04-01' AND '2026-04-30'
              GROUP BY district
      - question: How much of that month's revenue, over all districts, was late fees, in euros?
        expect:
          - type: answer_number
            sql: SELECT sum(late_fee) FROM {{ ref('fct_rides') }} WHERE started_on BETWEEN '2026-04-01' AND '2026-04-30'
