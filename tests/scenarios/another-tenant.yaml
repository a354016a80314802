schema: riff_stateful_scenario_v1
description: One tenant can neither list nor look up another's request, and a stranger needs the texted code.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
caller: { phone: "+12025550143" }
seed:
  requests: [{ unit: "101", description: the bedroom window is stuck }]

steps:
  - name: A neighbour tries the list and the number
    call: [press:2, press:3, press:101#]
    expect:
      spoken: { contains: Your unit has no request with that number, excludes: window }
      operations: { contains: { operation: refuse, object_id: 101 } }

  - name: A stranger claims the unit and guesses
    caller: { phone: "+12025550160" }
    call: [press:101, "press:{{ '000000' if '000000' not in texts[0].text else '111111' }}"]
    capture: { old_code: "texts[0].text[-7:-1]" }
    expect:
      texts: { contains: { to: "+12025550142" } }
      spoken: { contains: That code is not right }
      path: { excludes: menu }

  - name: The code of an earlier call is no good, even for a unit that does not exist
    caller: { phone: "+12025550160" }
    call: [press:999, "press:{{ refs.old_code }}"]
    expect:
      texts: []
      path: { excludes: menu }

  - name: The tenant calls from a withheld number, with the code
    caller: {}
    call: [say:one oh one, "press:{{ texts[0].text[-7:-1] }}", press:2]
    expect:
      spoken: { contains: the bedroom window is stuck }
