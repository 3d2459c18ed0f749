version: 2

models:
  - name: stg_members
    description: One row for each member.
    columns:
      - name: member_id
        data_tests: [unique, not_null]
      - name: fob
        description: The key that unlocks a bike, which tells who rode it.
        config:
          meta: { contains_pii: true }
