select
    ride_id,
    sum(case when kind = 'fare' then amount else 0 end) as fare,
    sum(case when kind = 'late_fee' then amount else 0 end) as late_fee
from {{ ref('stg_charges') }}
group by ride_id
