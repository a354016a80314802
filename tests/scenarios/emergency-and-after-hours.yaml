schema: riff_stateful_scenario_v1
description: At night the line takes a message, and an emergency is still put through.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
now: 2027-03-02T23:30
caller: { phone: "+12025550142" }

steps:
  - name: A message after hours
    call: [say:unit one oh one and my tap drips, say:no, press:2025550177, say:yes]
    staff: [done]
    expect:
      spoken: { contains: The office is closed }
      backend.messages: { contains: { phone: "+12025550177" } }

  - name: An emergency is transferred
    call: [press@1s:0]
    expect: { outcome: transferred }

  - name: Nobody is on call, and the caller hangs up straight after the message
    call: [press@1s:0, say:water is coming through the floor]
    callees: [no_answer]
    expect:
      spoken: { contains: I could not reach the person on call }
      actions: { contains: { tool: ask_staff, args: { details: water is coming through the floor } } }
