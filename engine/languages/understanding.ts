import { packFor } from '../values/countries.js';
import { english } from './english/understanding/index.js';

/** How one language is understood. Every pack has the shape of the English one, where each part is explained. */
export type Language = typeof english;

export const languageOf = (tag: string): Language => packFor({ en: english }, tag);
