# Run it with `riff scenario scenarios`. `riff publish` runs it too, and publishes nothing if it fails.
schema: riff_stateful_scenario_v1
description: A caller checks an order that has shipped, and then one that does not exist.
flow: ..
caller: { phone: "+12025550142" }

steps:
  - name: An order that has shipped
    call: [say:check an order, press:1234, say:goodbye]
    expect:
      spoken: { contains: Your order has shipped }
      slots.order_number: "1234"
      outcome: completed

  - name: An order that does not exist
    call: [press:1, say:nine nine nine nine]
    expect:
      spoken: { contains: There is no order with that number, excludes: shipped }
