{{ config(materialized='table', alias='revenue') }}
select sum(amount) as total from {{ ref('stg_orders') }}
