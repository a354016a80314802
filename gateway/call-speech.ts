import { messageOf } from '../adapters/user-error.js';
import type { Effect, SessionEvent } from '../line/messages.js';
import type { CallServices } from './dependencies.js';

type Of<Type extends Effect['type']> = Extract<Effect, { type: Type }>;
type SpeechEffect = Of<
  Extract<Effect['type'], 'render' | 'talk' | 'cancel' | 'detect' | 'expect' | `utterance_${string}`>
>;

/** One call's use of the voice, the detector, the recogniser and the Talker. */
export function callSpeech({ speech, models }: CallServices, version: string, tell: (event: SessionEvent) => void) {
  const talks = new Map<number, AbortController>();
  const detector = speech.detector((window) => tell({ type: 'voice', ...window }));
  const recogniser = speech.recogniser({
    onWords: (words) => tell({ type: 'words', ...words }),
    onFailed: (utterance, message) => tell({ type: 'recognition_failed', utterance, message }),
    onModelUse: (use) => tell({ type: 'model_used', use }),
  });

  async function render({ id, sentence, codec, cache }: Of<'render'>): Promise<void> {
    try {
      const { audio, live, use } = await speech.clips.render(sentence, codec, { version, cache });
      tell({ type: 'rendered', id, audio, live });
      if (use) tell({ type: 'model_used', use });
    } catch (error) {
      // An engine's error may quote the text.
      tell({ type: 'render_failed', id, message: cache ? messageOf(error) : 'The voice failed.' });
    }
  }

  async function talk({ id, request }: Of<'talk'>): Promise<void> {
    const talking = new AbortController();
    talks.set(id, talking);
    const use = await models.talk(request, (text) => tell({ type: 'talker_text', id, text }), talking.signal);
    talks.delete(id);
    tell({ type: 'model_used', use });
    tell(use.error === undefined ? { type: 'talker_done', id } : { type: 'talker_failed', id, message: use.error });
  }

  return {
    run(effect: SpeechEffect): unknown {
      if (effect.type === 'detect') return detector.feed(effect.samples, effect.at);
      if (effect.type === 'render') return render(effect);
      if (effect.type === 'talk') return talk(effect);
      if (effect.type === 'cancel') return talks.get(effect.id)?.abort();
      if (effect.type === 'expect') return recogniser.expect(effect.listen);
      if (effect.type === 'utterance_begin') return recogniser.begin(effect.utterance, effect.listen);
      if (effect.type === 'utterance_audio') return recogniser.audio(effect.utterance, effect.samples);
      if (effect.type === 'utterance_pause') return recogniser.pause(effect.utterance, effect.pause);
      return effect.type === 'utterance_end' ? recogniser.end(effect.utterance) : recogniser.cancel(effect.utterance);
    },

    close(): void {
      for (const talking of talks.values()) talking.abort();
      detector.close();
      recogniser.close();
    },
  };
}
