import type { SimulatedCall } from '../call.js';

/** Playout that stops for a caller's words goes on from where it thinks it stopped, which is off by the network's delay. */
const REJOIN_MS = 400;

/** One sentence as the far end played it, known from the audio alone. */
export interface HeardSentence {
  /** Undefined for audio that is no sentence's. */
  text: string | undefined;
  at: number;
  /** How far into the sentence it got. */
  ms: number;
  /** Its first moments were cleared on their way here, so the gateway began it before `at`. */
  resumed: boolean;
}

export function heardSentences({ witness, voice }: SimulatedCall): HeardSentence[] {
  return witness.sockets.flatMap(({ phone }) => {
    const heard: HeardSentence[] = [];
    for (const { at, ms, audio } of phone.sounds) {
      const { text, fromMs } = voice.identify(audio);
      const last = heard.at(-1);
      const goesOn =
        last && last.text === text && (text === undefined || (fromMs > 0 && Math.abs(fromMs - last.ms) <= REJOIN_MS));
      if (goesOn) last.ms = text === undefined ? last.ms + ms : fromMs + ms;
      else heard.push({ text, at, ms, resumed: fromMs > 0 && fromMs <= REJOIN_MS });
    }
    return heard;
  });
}
