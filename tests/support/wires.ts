import { CARRIERS } from '../../cli/carriers.js';

/** The browser's wire and every carrier's, by name. */
export const WIRES = { browser: 'browser', ...Object.fromEntries(CARRIERS.map((carrier) => [carrier.name, carrier])) };
export const WIRE_NAMES = Object.keys(WIRES);
