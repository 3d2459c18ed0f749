select
    rides.ride_id,
    rides.station_id,
    rides.started_on,
    rides.minutes,
    rides.tariff,
    coalesce(charges.fare, 0) as fare,
    coalesce(charges.late_fee, 0) as late_fee
from {{ ref('stg_rides') }} as rides
left join {{ ref('int_ride_charges') }} as charges using (ride_id)
