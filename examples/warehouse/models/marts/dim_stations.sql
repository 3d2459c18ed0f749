select stations.station_id, stations.station, stations.district, count(rides.ride_id) as rides
from {{ ref('stg_stations') }} as stations
left join {{ ref('stg_rides') }} as rides using (station_id)
group by 1, 2, 3
