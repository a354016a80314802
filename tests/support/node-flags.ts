/** V8's defaults suit a process that runs for days. These suit a test's, which is gone before optimising would pay. */
export const NODE_FLAGS = [
  '--wasm-lazy-validation',
  '--interrupt-budget=1000000',
  '--wasm-tiering-budget=100000000',
  '--max-semi-space-size=64',
  '--min-semi-space-size=16',
];
