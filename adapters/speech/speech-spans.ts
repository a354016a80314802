/** Silero judges 32 ms at a time. */
export const WINDOW_SAMPLES = 256;
export const WINDOW_MS = 32;

/** Speech starts at the first chance and lasts down to the second, as Silero's authors advise. */
const CHANCE = { start: 0.5, stay: 0.35 };

export const isSpeech = (chance: number, wasSpeech: boolean): boolean =>
  chance >= (wasSpeech ? CHANCE.stay : CHANCE.start);

/** Windows `[from, to)`. */
export interface Span {
  from: number;
  to: number;
}

const windowsIn = (ms: number): number => Math.round(ms / WINDOW_MS);

/** A longer silence than this separates two utterances. */
export const GAP_WINDOWS = windowsIn(500);
/** The detector is late for soft first sounds, so each span starts a little before it. */
export const MARGIN_WINDOWS = windowsIn(200);
/** Anything shorter is a click. */
const LEAST_WINDOWS = 2;
/** The recogniser drops or repeats words in clips much longer than this. */
const MOST_WINDOWS = windowsIn(15_000);

function split(span: Span, chances: number[]): Span[] {
  if (span.to - span.from <= MOST_WINDOWS) return [span];
  const start = span.from + Math.floor(MOST_WINDOWS / 2);
  const candidates = chances.slice(start, Math.min(span.from + MOST_WINDOWS, span.to - GAP_WINDOWS));
  const cut = start + candidates.indexOf(Math.min(...candidates));
  return [{ from: span.from, to: cut }, ...split({ from: cut, to: span.to }, chances)];
}

/** Where the utterances are, given the chance of speech in each window. Long ones are cut where speech is least likely. */
export function speechSpans(chances: number[]): Span[] {
  const spans: Span[] = [];
  let speaking = false;
  for (const [index, chance] of chances.entries()) {
    speaking = isSpeech(chance, speaking);
    if (!speaking) continue;
    const last = spans.at(-1);
    if (last && index - last.to < GAP_WINDOWS) last.to = index + 1;
    else spans.push({ from: index, to: index + 1 });
  }
  return spans
    .filter(({ from, to }) => to - from >= LEAST_WINDOWS)
    .map(({ from, to }) => ({
      from: Math.max(0, from - MARGIN_WINDOWS),
      to: Math.min(chances.length, to + MARGIN_WINDOWS),
    }))
    .flatMap((span) => split(span, chances));
}
