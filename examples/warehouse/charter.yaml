# yaml-language-server: $schema=../../schemas/charter.schema.json
# A made-up bike hire. Every row is synthetic. tables/ holds what the models in models/ build, so no dbt is needed.
version: 1

sources:
  raw_stations: { type: csv, path: seeds/raw_stations.csv }
  raw_rides: { type: csv, path: seeds/raw_rides.csv }
  raw_charges: { type: csv, path: seeds/raw_charges.csv }
  stg_stations: { type: csv, path: tables/stg_stations.csv }
  stg_rides: { type: csv, path: tables/stg_rides.csv }
  stg_charges: { type: csv, path: tables/stg_charges.csv }
  int_ride_charges: { type: csv, path: tables/int_ride_charges.csv }
  fct_rides: { type: csv, path: tables/fct_rides.csv }
  dim_stations: { type: csv, path: tables/dim_stations.csv }

tests:
  one_row_a_ride: { type: unique, relation: fct_rides, column: ride_id }
