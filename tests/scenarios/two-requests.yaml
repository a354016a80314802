schema: riff_stateful_scenario_v1
description: A tenant files two requests and updates each, and neither update crosses over.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
caller: { phone: "+12025550142" }

steps:
  - name: File the sink request
    call: [say:new request, say:the kitchen sink is leaking, say:yes, say:goodbye]
    capture: { sink: results.create.id | string }
    expect:
      spoken: { contains: "Your request number is {{ refs.sink | as_digits }}." }
      outcome: completed
      backend.requests[refs.sink]: { contains: { unit: "101", description: the kitchen sink is leaking } }

  - name: File the heater request
    call: [press:1, say:the bedroom heater is cold, press:1, press:9]
    capture: { heater: results.create.id | string }
    expect:
      backend.requests | length: 2

  - name: List and hear both
    call: [press:2]
    expect:
      spoken: { contains: [Press 1 for the kitchen sink is leaking, Press 2 for the bedroom heater is cold] }

  - name: Pick, read and update the first
    call: [press:2, say:the first one, press:1, say:it drips faster now, press:9]
    expect:
      spoken: { contains: ["It says: the kitchen sink is leaking", Your update is saved] }
      backend.requests[refs.sink].notes: [it drips faster now]
      backend.requests[refs.heater].notes: []

  - name: List again and do the second
    call: [say:my requests, say:the heater one, say:add an update, say:it rattles at night, press:9]
    expect:
      spoken: { contains: "It says: the bedroom heater is cold", excludes: drips }
      slots.request_number: "{{ refs.heater }}"
      operations | map(attribute='operation') | list: [list, read, update]

  - name: Read the first
    call: [press:3, "press:{{ refs.sink }}#"]
    expect:
      spoken: { contains: "Update: it drips faster now", excludes: rattles }
      backend.requests[refs.sink].notes: [it drips faster now]

  - name: Read the second
    call: [press:2, press:2]
    expect:
      spoken: { contains: "Update: it rattles at night", excludes: drips }
      backend.requests[refs.heater].notes: [it rattles at night]

  - name: List once more
    call: [press:2, say:go back, press:9]
    expect:
      spoken: { contains: [kitchen sink, bedroom heater], excludes: Press 3 }
      operations: { contains: { operation: list }, excludes: [{ operation: update }, { operation: create }] }
