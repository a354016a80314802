import type { ClipLibrary } from '../adapters/speech/types.js';
import { PHRASES } from '../engine/phrases.js';
import type { ToFarEnd } from '../line/transports/transport.js';
import type { Connection } from './connection.js';

/** Longer than a claim takes when all is well. */
const FIRST_AFTER_MS = 1500;
const EVERY_MS = 4000;

/** Asks the caller to hold while a socket waits for its call, which has no line yet to say so. Returns how to stop. */
export function playHoldLine({ wire, translator }: Connection, clips: ClipLibrary): () => void {
  let played = false;
  let timer = setTimeout(play, Math.max(0, wire.connectedAt + FIRST_AFTER_MS - Date.now()));

  function send(message: ToFarEnd): void {
    const data = translator.write(message);
    if (data !== undefined) wire.send(data);
  }

  function play(): void {
    // Every flow has this phrase, and only an author's recording needs a version.
    const audio = clips.peek({ text: PHRASES.hold }, translator.codec, '');
    if (audio) send({ type: 'audio', audio });
    played = true;
    timer = setTimeout(play, EVERY_MS);
  }

  return () => {
    clearTimeout(timer);
    if (played) send({ type: 'clear' });
  };
}
