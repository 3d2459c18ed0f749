# Uses every key of the charter's schema.
version: 1
engine: duckdb
dbt_project: .
sources:
  shop:
    type: csv
    path: shop.csv
    options: { delimiter: ";", encoding: utf-8, header_line: 1, decimal_mark: ",", date_format: "%d.%m.%Y", null_values: [N/A], text_columns: [zip] }
    tables: [shop]
    pii: { shop: [email] }
    agent_access: { source: true, tables: { shop: on }, columns: { shop.email: false } }
    row_filters: { shop: id > 0 }
    functions: [fiscal_year]
    context: { shop: A note. }
    max_rows: 10
  book:
    type: excel
    path: s3://bucket/book.xlsx
    options: { sheet: Sales, column_types: { total: "decimal(18,2)" } }
    credentials: { key_id: "${PATH}", secret: "${PATH}", session_token: "${PATH}", region: eu-west-1, endpoint: s3.example.com }
  warehouse:
    type: postgres
    connection: { host: db.example.com, port: 5432, database: shop, user: reader, schema: marts, sslmode: require }
    dbt_tables: [marts, seeds]
    credentials: { password: "${PATH}" }
  lake:
    type: databricks
    connection: { host: dbc.example.com, http_path: /sql/1.0/warehouses/w, catalog: main, client_id: reader }
    credentials: { token: "${PATH}", client_secret: "${PATH}" }
  snow:
    type: snowflake
    connection: { account: acme, user: reader, database: shop, warehouse: small, role: analyst }
    credentials: { private_key: "${PATH}", private_key_password: "${PATH}" }
  big:
    type: bigquery
    connection: { project: acme, dataset: shop, location: EU, max_bytes_billed: 1000000000 }
    credentials: { service_account_key: "${PATH}" }
policies:
  shop: [aggregates only]
  other: { aggregate_only: true, min_group_size: 2, no_joins: false, no_joins_to: [shop] }
metrics:
  sales:
    relation: shop
    expression: sum(total)
    dimensions: [region]
    time_column: day
    joins: [{ relation: other, on: other.id = shop.id, type: left }]
tests:
  known: { type: accepted_values, relation: shop, column: region, values: [north] }
  distinct: { type: unique, relation: shop, columns: [id] }
  placed: { type: relationships, relation: shop, column: other_id, to: other, field: id }
  sized: { type: row_count, relation: shop, min: 1, max: 9 }
  positive: { type: expression, relation: shop, expression: total > 0 }
audit: off
canary: off
principals: unused
quarantine: off
firewall: off
max_scan_rows:
local_access:
grants:
access:
