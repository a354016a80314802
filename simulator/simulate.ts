import type { SimulateOptions, Simulation } from './types.js';

/** One call, or one flow with no caller, on a virtual clock. The same options give the same result. */
export declare function simulate(options: SimulateOptions): Promise<Simulation>;
