prompts: ["{{question}}"]
providers: [file://provider.js]
tests: file://cases.csv
defaultTest:
  assert:
    - type: javascript
      value: Math.abs(Number(output) - Number(context.vars.total)) <= 0.01
