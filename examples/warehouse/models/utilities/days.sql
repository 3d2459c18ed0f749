-- dbt's semantic layer needs a time spine.
select distinct started_on as date_day
from {{ ref('stg_rides') }}
