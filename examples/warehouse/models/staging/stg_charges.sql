select id as charge_id, ride as ride_id, kind, (cents / 100.0)::decimal(10, 2) as amount
from {{ ref('raw_charges') }}
where outcome = 'settled'
