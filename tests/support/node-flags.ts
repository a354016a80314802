/** Less collecting of garbage, and no checking of the WebAssembly that a test never reaches. */
export const NODE_FLAGS = ['--wasm-lazy-validation', '--max-semi-space-size=64', '--min-semi-space-size=16'];

/** A process that lives for seconds is gone before optimising most of its code would pay. */
export const BRIEF_NODE_FLAGS = [...NODE_FLAGS, '--interrupt-budget=1000000', '--wasm-tiering-budget=100000000'];
