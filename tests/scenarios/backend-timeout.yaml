schema: riff_stateful_scenario_v1
description: When the backend times out, the caller is told the truth, is never left in silence, and can leave a message.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
caller: { phone: "+12025550142" }

steps:
  - name: The request is written, and its answer is lost
    arrange: { fault: times_out_after_writing }
    call: [press:1, say:the hall light is out, press:1, say:did my request go in, say:yes]
    staff: [done]
    expect:
      spoken: { contains: [One moment, "I couldn't confirm"], excludes: That is filed }
      errors.create.kind: unknown
      outcome: message_taken
      backend.requests | length: 1
      backend.messages: [{ phone: "+12025550142", text: did my request go in }]
      actions: { contains: { tool: ask_staff, status: ok } }

  - name: Once it is back, the request is there once
    arrange: { fault: none }
    wait: 10m
    call: [press:2]
    expect:
      spoken: { contains: Press 1 for the hall light is out, excludes: Press 2 for }
