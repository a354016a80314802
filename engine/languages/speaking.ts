import { packFor } from '../values/countries.js';
import type { Speaking } from '../wording/speaking.js';
import { english } from './english/speaking/index.js';

/** For what is said with no flow at hand. */
export const DEFAULT_TAG = 'en-US';

export const speakingOf = (tag: string): Speaking => packFor({ en: english }, tag);
