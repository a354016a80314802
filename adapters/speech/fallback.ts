import type { OpenRecogniser } from './types.js';

/** `fallback` is given all the audio, and is asked nothing until `primary` fails an utterance. */
export const withFallback =
  (openPrimary: OpenRecogniser, openFallback: OpenRecogniser): OpenRecogniser =>
  (events) => {
    /** The utterances that are still the primary's, with what the fallback must be asked if it takes one over. */
    const asked = new Map<number, { pause?: number; ended?: true }>();
    const fallback = openFallback(events);
    const primary = openPrimary({
      onModelUse: events.onModelUse,
      onWords(words) {
        if (words.kind === 'final' && asked.delete(words.utterance)) fallback.cancel(words.utterance);
        events.onWords(words);
      },
      onFailed(id) {
        const { pause, ended } = asked.get(id) ?? {};
        asked.delete(id);
        if (ended) fallback.end(id);
        else if (pause !== undefined) fallback.pause(id, pause);
      },
    });
    const both = [fallback, primary];
    function ask(id: number, request: { pause: number } | { ended: true }) {
      const before = asked.get(id);
      if (before) Object.assign(before, request);
      return before ? primary : fallback;
    }
    return {
      expect: (listen) => primary.expect(listen),
      begin(id, listen) {
        for (const [earlier, { ended }] of asked) if (!ended) asked.delete(earlier);
        asked.set(id, {});
        for (const recogniser of both) recogniser.begin(id, listen);
      },
      audio(id, samples) {
        for (const recogniser of both) recogniser.audio(id, samples);
      },
      pause: (id, pause) => ask(id, { pause }).pause(id, pause),
      end: (id) => ask(id, { ended: true }).end(id),
      cancel(id) {
        asked.delete(id);
        for (const recogniser of both) recogniser.cancel(id);
      },
      close() {
        for (const recogniser of both) recogniser.close();
      },
    };
  };
