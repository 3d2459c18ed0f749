version: 2

seeds:
  - name: raw_rides
    description: As the docks report them, with repeats and mechanics' test rides. Use fct_rides.
  - name: raw_charges
    description: As the card processor reports them, in cents and with declined charges. Use fct_rides.
