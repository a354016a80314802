# The project's settings. Every key is optional: see docs/configuration.md in the riff-voice package.
riff: 1

# Templates and tools see these as `config`.
config:
  business_name: Example Goods

# Which flow answers which phone number. A lone flow answers every number.
# numbers:
#   "+12025550100": front-desk

# Calls are recorded unless this is false.
recording: true
