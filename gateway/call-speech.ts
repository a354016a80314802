import type { LanguageModels } from '../adapters/models/types.js';
import type { Detector, Recogniser, Speech } from '../adapters/speech/types.js';
import { messageOf } from '../adapters/user-error.js';
import type { Effect, SessionEvent } from '../line/messages.js';

type Of<Type extends Effect['type']> = Extract<Effect, { type: Type }>;

export type SpeechEffect = Of<
  'render' | 'talk' | 'cancel' | 'detect' | 'expect' | Extract<Effect['type'], `utterance_${string}`>
>;

/** One call's use of the voice, the detector, the recogniser and the Talker. */
export class CallSpeech {
  private readonly detector: Detector;
  private readonly recogniser: Recogniser;
  private readonly talks = new Map<number, AbortController>();

  constructor(
    private readonly engines: { speech: Speech; models: LanguageModels },
    private readonly version: string,
    private readonly tell: (event: SessionEvent) => void,
  ) {
    this.detector = engines.speech.detector((window) => tell({ type: 'voice', ...window }));
    this.recogniser = engines.speech.recogniser({
      onWords: (words) => tell({ type: 'words', ...words }),
      onFailed: (utterance, message) => tell({ type: 'recognition_failed', utterance, message }),
      onModelUse: (use) => tell({ type: 'model_used', use }),
    });
  }

  run(effect: SpeechEffect): unknown {
    switch (effect.type) {
      case 'render':
        return this.render(effect);
      case 'talk':
        return this.talk(effect);
      case 'cancel':
        return this.talks.get(effect.id)?.abort();
      case 'detect':
        return this.detector.feed(effect.samples, effect.at);
      case 'expect':
        return this.recogniser.expect(effect.listen);
      case 'utterance_begin':
        return this.recogniser.begin(effect.utterance, effect.listen);
      case 'utterance_audio':
        return this.recogniser.audio(effect.utterance, effect.samples);
      case 'utterance_pause':
        return this.recogniser.pause(effect.utterance, effect.pause);
      case 'utterance_end':
        return this.recogniser.end(effect.utterance);
      case 'utterance_cancel':
        return this.recogniser.cancel(effect.utterance);
    }
  }

  close(): void {
    for (const talk of this.talks.values()) talk.abort();
    this.detector.close();
    this.recogniser.close();
  }

  private async render({ id, sentence, codec, cache }: Of<'render'>): Promise<void> {
    try {
      const { audio, live, use } = await this.engines.speech.clips.render(sentence, codec, {
        version: this.version,
        cache,
      });
      this.tell({ type: 'rendered', id, audio, live });
      if (use) this.tell({ type: 'model_used', use });
    } catch (error) {
      // An engine's error may quote the text.
      this.tell({ type: 'render_failed', id, message: cache ? messageOf(error) : 'The voice failed.' });
    }
  }

  private async talk({ id, request }: Of<'talk'>): Promise<void> {
    const talk = new AbortController();
    this.talks.set(id, talk);
    const use = await this.engines.models.talk(
      request,
      (text) => this.tell({ type: 'talker_text', id, text }),
      talk.signal,
    );
    this.talks.delete(id);
    this.tell({ type: 'model_used', use });
    this.tell(
      use.error === undefined ? { type: 'talker_done', id } : { type: 'talker_failed', id, message: use.error },
    );
  }
}
