select id as member_id, fob, plan
from {{ ref('raw_members') }}
