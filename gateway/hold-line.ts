import { setTimeout as sleep } from 'node:timers/promises';
import type { ClipLibrary } from '../adapters/speech/types.js';
import { SAMPLES_PER_MS } from '../engine/audio/g711.js';
import { DEFAULT_TAG } from '../engine/languages/speaking.js';
import { sentencesOf } from '../engine/wording/sentences.js';
import type { FixedName } from '../engine/wording/speaking.js';
import { padded } from '../line/speaking/playout.js';
import { type Connection, sendTo } from './connection.js';

/** Longer than a claim takes when all is well. With the time to reconnect, it keeps a silence under 1.5 s. */
const FIRST_AFTER_MS = 600;
const PAUSE_MS = 1200;
const HOLD_LINES: FixedName[] = ['hold', 'stillWorking', 'thanksForWaiting'];
/** A carrier plays audio a little after it is sent. */
const PLAYOUT_MS = 300;

/** Plays one of Riff's own phrases on a socket that no session holds, and returns how long it lasts. */
function say(connection: Connection, clips: ClipLibrary, ...names: FixedName[]): number {
  const speech = names.map((name) => ({ name }));
  const sentences = sentencesOf(speech, DEFAULT_TAG);
  const { codec } = connection.translator;
  // Every flow has these phrases, and only an author's recording needs a version.
  const played = sentences.flatMap(({ text }) => clips.peek({ text }, codec, '') ?? []);
  for (const audio of played) sendTo(connection, { type: 'audio', audio: padded(audio, codec) });
  return played.reduce((ms, audio) => ms + audio.length / SAMPLES_PER_MS, 0);
}

/** Asks the caller to hold while a socket waits for its call, which has no line yet to say so. Returns how to stop. */
export function playHoldLine(connection: Connection, clips: ClipLibrary): () => void {
  let played = 0;
  let timer = setTimeout(play, Math.max(0, connection.socket.connectedAt + FIRST_AFTER_MS - Date.now()));

  function play(): void {
    const lengthMs = say(connection, clips, HOLD_LINES[played++ % HOLD_LINES.length] ?? 'hold');
    timer = setTimeout(play, lengthMs + PAUSE_MS);
  }

  return () => {
    clearTimeout(timer);
    if (played > 0) sendTo(connection, { type: 'clear' });
  };
}

/** For a socket whose call cannot go on. It resolves once the caller has heard it. */
export async function playApology(connection: Connection, clips: ClipLibrary): Promise<void> {
  await sleep(say(connection, clips, 'mustEnd', 'callAgain', 'goodbye') + PLAYOUT_MS);
}
