version: 2

models:
  - name: fct_rides
    description: One row for each ride that was hired. Answer questions about rides and money from here.
    columns:
      - name: ride_id
        data_tests: [unique, not_null]
      - name: station_id
        description: Where the ride began.
        data_tests:
          - relationships:
              arguments: { to: ref('dim_stations'), field: station_id }
      - name: minutes
        description: A long ride is one of more than three quarters of an hour.
      - name: tariff
        data_tests:
          - accepted_values:
              arguments: { values: [casual, member] }
      - name: fare
        description: In euros. Revenue is fare + late_fee.
      - name: late_fee
        description: In euros, and zero for a bike that came back in time.

  - name: dim_stations
    description: One row for each station. A station with no rides still counts as a station.
    columns:
      - name: station_id
        data_tests: [unique, not_null]

semantic_models:
  - name: rides
    model: ref('fct_rides')
    defaults: { agg_time_dimension: started_on }
    entities:
      - { name: ride, type: primary, expr: ride_id }
    dimensions:
      - { name: started_on, type: time, type_params: { time_granularity: day } }
      - { name: tariff, type: categorical }
    measures:
      - { name: minutes, agg: sum }

metrics:
  - name: minutes_ridden
    label: Minutes ridden
    type: simple
    type_params: { measure: minutes }
  - name: member_minutes
    label: Members' minutes
    description: The minutes ridden on the members' tariff.
    type: simple
    type_params: { measure: minutes }
    filter: "{{ Dimension('ride__tariff') }} = 'member'"
  - name: member_share
    label: Members' share of minutes
    type: ratio
    type_params: { numerator: member_minutes, denominator: minutes_ridden }
