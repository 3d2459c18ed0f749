version: 2

models:
  - name: days
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        granularity: day
