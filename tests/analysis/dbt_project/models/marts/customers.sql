select id, city, spent from {{ ref('stg_customers') }} join {{ ref('int_spending') }} on id = customer_id
