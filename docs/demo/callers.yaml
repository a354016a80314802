# The made-up callers and models of `riff demo`. Nothing here is real data.
riff: 1

# For each menu: what callers want, how many of them, and their words. A wish that is no option is never met.
# Each {a|b} is a choice, made afresh for every caller.
menus:
  menu:
    opening_hours: { share: 1, says: ["{opening hours|your hours please|one}"] }
    billing: { share: 6, says: ["{billing|my bill}", "{my|about an|it's the} invoice", "invoice{| please}"] }
    order: { share: 5, says: ["{an order|my order please|delivery}"] }
    repairs: { share: 11, says: ["{repairs|my bike is broken|four}"] }
    rentals: { share: 1, says: ["{rentals|do you do rentals}"] }
  problem:
    brakes:
      share: 1
      says:
        [
          "{it|my bike|the thing|this one} {will not stop|squeals|barely slows|skids} {downhill|at lights|when wet|lately|at speed}",
        ]
    gears:
      share: 1
      says:
        [
          "{the chain|the shifter|the derailleur|a cog} {slips|jumps|grinds|sticks} {uphill|all day|when cold|lately|under load}",
        ]
    wheels:
      share: 1
      says:
        [
          "{the tire|a spoke|the rim|the hub} {is bent|wobbles|looks split|rattles} {in front|in back|badly|lately|a bit}",
        ]

# Seconds before a caller starts to answer: usually, and in particular states.
thinking:
  usual: [0.2, 1.8]
  order_number: [0.5, 4.5]

keypad_share: 0.15 # Press a key at once.
hang_up_share: 0.3 # Hang up when they are not understood. The rest press the key.

models:
  simulated/large: { accuracy: 0.99, latency_ms: 900, cost_usd: 0.001 }
  simulated/small: { accuracy: 0.99, latency_ms: 350, cost_usd: 0.0001 }
  simulated/tiny: { accuracy: 0.75, latency_ms: 150, cost_usd: 0.00002 }
