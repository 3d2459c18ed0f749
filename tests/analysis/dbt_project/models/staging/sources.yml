version: 2
sources:
  - name: raw
    tables: [{ name: orders }, { name: customers }]
models:
  - name: stg_orders
    columns: [{ name: id, data_tests: [unique] }]
