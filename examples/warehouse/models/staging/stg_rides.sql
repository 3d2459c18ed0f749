-- The docks sometimes report a ride twice, and mechanics' test rides are not hires.
select distinct id as ride_id, station as station_id, started_on, minutes, tariff
from {{ ref('raw_rides') }}
where tariff <> 'service'
