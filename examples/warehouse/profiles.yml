bike_hire:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: bike_hire.duckdb
    postgres:
      type: postgres
      host: "{{ env_var('DB_HOST', 'localhost') }}"
      port: "{{ env_var('DB_PORT', '5432') | as_number }}"
      dbname: "{{ env_var('DB_NAME', 'bike_hire') }}"
      user: "{{ env_var('DB_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
      schema: analytics
