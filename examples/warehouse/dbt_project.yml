name: bike_hire
version: "1.0.0"
profile: bike_hire

flags:
  send_anonymous_usage_stats: false

models:
  bike_hire:
    marts:
      +materialized: table
