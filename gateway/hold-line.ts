import type { ClipLibrary } from '../adapters/speech/types.js';
import { PHRASES } from '../engine/phrases.js';
import { type Connection, sendTo } from './connection.js';

/** Longer than a claim takes when all is well. */
const FIRST_AFTER_MS = 1500;
const EVERY_MS = 4000;

/** Asks the caller to hold while a socket waits for its call, which has no line yet to say so. Returns how to stop. */
export function playHoldLine(connection: Connection, clips: ClipLibrary): () => void {
  const { wire, translator } = connection;
  let played = false;
  let timer = setTimeout(play, Math.max(0, wire.connectedAt + FIRST_AFTER_MS - Date.now()));

  function play(): void {
    // Every flow has this phrase, and only an author's recording needs a version.
    const audio = clips.peek({ text: PHRASES.hold }, translator.codec, '');
    if (audio) sendTo(connection, { type: 'audio', audio });
    played = true;
    timer = setTimeout(play, EVERY_MS);
  }

  return () => {
    clearTimeout(timer);
    if (played) sendTo(connection, { type: 'clear' });
  };
}
