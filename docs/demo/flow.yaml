# The flow behind `riff demo`. Three flaws are planted in it for `riff dream` to find.
riff: 1
name: simulated-shop
start: menu

defaults: { no_input_after: 6s, attempts: 3 }

states:
  menu:
    choose: This is a made-up shop. Press or say 1 for opening hours, 2 for billing, 3 for an order, or 4 for repairs.
    options:
      opening_hours: { key: 1, aliases: [hours], to: hours }
      billing:
        key: 2
        aliases: [bill, payment] # Callers also say "invoice".
        to: billing
      order: { key: 3, aliases: [delivery], to: order_number }
      repairs: { key: 4, aliases: [broken], to: problem }

  hours: { end: completed, say: We are open from nine to five. Goodbye. }
  billing: { end: completed, say: Your account is paid up. Goodbye. }

  order_number:
    # Callers have to look the number up, which takes longer than this.
    no_input_after: 2s
    collect:
      order: { type: digits, length: 4, ask: "What is your four digit order number?" }
    next: shipped
  shipped: { end: completed, say: That order is on its way. Goodbye. }

  problem:
    choose: What is wrong with the bicycle?
    fallback: model
    # A far cheaper model does this as well.
    models: { classifier: simulated/large }
    options:
      brakes: { key: 1, to: booked }
      gears: { key: 2, to: booked }
      wheels: { key: 3, to: booked }
  booked: { end: completed, say: Bring it in any morning. Goodbye. }
