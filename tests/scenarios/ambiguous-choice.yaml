schema: riff_stateful_scenario_v1
description: Words that fit two requests get a question, and nothing is read or changed on a guess.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
caller: { phone: "+12025550142" }
seed:
  requests:
    - { unit: "101", description: the kitchen sink is leaking }
    - { unit: "101", description: the bathroom sink is blocked }
    - { unit: "101", description: the front door sticks }

steps:
  - name: Say only "the sink"
    call: [press:2, say:the sink]
    expect:
      spoken: { contains: "Which one did you mean?", excludes: It says }
      operations: { excludes: { operation: read } }

  - name: Then say which
    call: [press:2, say:the sink, say:the bathroom one]
    expect:
      spoken: { contains: "It says: the bathroom sink is blocked" }
