select id, city from {{ source('raw', 'customers') }}
