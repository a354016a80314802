/** Silero judges 32 ms at a time. */
export const WINDOW_SAMPLES = 256;
export const WINDOW_MS = 32;

/** Speech starts at the first chance and lasts down to the second, as Silero's authors advise. */
const CHANCE = { start: 0.5, stay: 0.35 };

export const isSpeech = (chance: number, wasSpeech: boolean): boolean =>
  chance >= (wasSpeech ? CHANCE.stay : CHANCE.start);
