/** V8's defaults suit a process that runs for days. A test's checks and optimises only the WebAssembly that it needs. */
export const NODE_FLAGS = [
  '--wasm-lazy-validation',
  '--wasm-tiering-budget=100000000',
  '--max-semi-space-size=64',
  '--min-semi-space-size=16',
];

/** A process that lives for seconds is gone before optimising its JavaScript would pay. */
export const BRIEF_NODE_FLAGS = [...NODE_FLAGS, '--interrupt-budget=1000000'];
