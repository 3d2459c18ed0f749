# target/manifest.json is what dbt-core 1.10 with dbt-duckdb wrote for this project, with most keys trimmed away.
name: bakery
profile: bakery
models:
  bakery:
    marts:
      +schema: marts
