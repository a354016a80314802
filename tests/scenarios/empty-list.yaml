schema: riff_stateful_scenario_v1
description: A tenant with no requests is told so, and is not asked to pick one.
flow: ../../flows/property-management
adapter: ./adapters/property.ts
caller: { phone: "+12025550143" }

steps:
  - call: [press:2, press:9]
    expect:
      spoken: { contains: You have no open requests, excludes: Which request }
      outcome: completed
