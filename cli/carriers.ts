import { telnyx } from '../adapters/carriers/telnyx/telnyx.js';

/** Every carrier that Riff knows. No other file outside a carrier's own folder names one. */
export const CARRIERS = [telnyx];
