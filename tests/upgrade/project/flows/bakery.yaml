name: bakery
persona: You take orders for a bakery.
journeys:
  order:
    checkpoints:
      - id: hello
        auto: true
        say_verbatim: Bakery.
        advance_when: [{ when: said, to: order.take }]
      - id: take
        goal: Take the order.
        slots:
          loaf: { type: enum, values: [rye, spelt], required: true }
        turn_budget: 4
        on_failure: order.thanks
        advance_when: [{ when: the order is complete, to: order.thanks, requires: [loaf] }]
      - { id: thanks, terminal: true, outcome: ordered, say_verbatim: Thank you. }
