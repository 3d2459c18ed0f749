{{ config(materialized='ephemeral') }}
select customer_id, sum(amount) as spent from {{ ref('stg_orders') }} group by 1
