# The default lets any timer fire a second late, the one that moves a call off a dead worker included.
history.timerProcessorMaxTimeShift:
  - value: 100ms
