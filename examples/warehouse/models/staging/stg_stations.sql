select id as station_id, label as station, district
from {{ ref('raw_stations') }}
