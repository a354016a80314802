/** A recogniser's `confidence` is its belief that `text` is what was said. From here up, a match is acted on. */
export const SURE_CONFIDENCE = 0.6;
/** Between this and `SURE_CONFIDENCE` a match is asked about. Below it, the words are taken for noise. */
export const LEAST_CONFIDENCE = 0.2;
/** From here up, a value stands even if the next reading gives another. */
export const CERTAIN_CONFIDENCE = 0.85;
