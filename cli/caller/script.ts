import { setTimeout as sleep } from 'node:timers/promises';
import { readWavFile } from '../../adapters/audio/wav.js';
import type { Speech } from '../../adapters/speech/types.js';
import { messageOf, UsageError } from '../../adapters/user-error.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import type { Step } from '../../simulator/steps.js';
import type { BrowserLine } from './browser-line.js';

/** The pace of a quick finger. */
const KEY_GAP_MS = 120;
/** Nobody starts to speak the instant that a question ends. */
const BREATH_MS = 200;

/** A step whose words, if it has any, are audio by now. */
export type VoicedStep = Step & { samples?: Int16Array };

/** Done before the call, so that a bad file costs no call, and synthesis delays no step. */
export async function voiceSteps(steps: Step[], speak: (text: string) => Promise<Int16Array>): Promise<VoicedStep[]> {
  const voiced: VoicedStep[] = [];
  for (const step of steps) {
    if (step.kind === 'say') voiced.push({ ...step, samples: await speak(step.text) });
    else if (step.kind === 'audio') voiced.push({ ...step, samples: await readWavFile(step.file).catch(asUsageError) });
    else voiced.push(step);
  }
  return voiced;
}

function asUsageError(error: unknown): never {
  throw new UsageError(messageOf(error));
}

/** Does one step, and returns how to tell that the line has dealt with it. */
async function perform(line: BrowserLine, step: VoicedStep): Promise<() => boolean> {
  const { heard, timeouts, connections } = line;
  if (step.kind === 'hangup') {
    line.send({ type: 'hangup' });
    return () => line.connections > connections;
  }
  const keys = step.kind === 'press' ? [...step.keys] : [];
  for (const [index, key] of keys.entries()) {
    if (index > 0) await sleep(KEY_GAP_MS);
    line.press(key);
  }
  if (step.samples) await line.speak(step.samples);
  const expected = step.kind === 'silence' ? Number.POSITIVE_INFINITY : Math.max(1, keys.length);
  // Audio that the line does not take for speech is dealt with by its timeout.
  return () => line.heard >= heard + expected || line.timeouts > timeouts || line.connections > connections;
}

/** Takes the steps in turn, then hangs up when the line next listens. Resolves, once the call is over, to the steps left. */
export async function followScript(line: BrowserLine, steps: VoicedStep[]): Promise<Step[]> {
  const over = new AbortController();
  void line.until(() => false).then(() => over.abort());
  let dealtWith = () => true;
  const listening = () => line.until(() => dealtWith() && line.status?.line === 'listening');

  await line.until(() => line.status);
  for (const [index, step] of steps.entries()) {
    if (step.atMs === undefined) await listening();
    await sleep(step.atMs ?? (step.samples ? BREATH_MS : 0), undefined, { signal: over.signal }).catch(() => {});
    if (line.outcome !== undefined) return steps.slice(index);
    dealtWith = await perform(line, step);
    if (step.kind === 'silence') await line.until(dealtWith);
  }
  while (line.outcome === undefined) {
    await listening();
    dealtWith = await perform(line, { kind: 'hangup' });
  }
  return [];
}

/** Flite's other voices are misheard too often, so the test caller is its clearest, made higher and quicker. */
const CALLER = { voice: 'rms', speed: 1.075 } as const;

/** Words in a synthetic voice that is not the line's own, for test calls. */
export async function speakAsCaller(speech: Speech, text: string): Promise<Int16Array> {
  return decodeG711((await speech.speakOffline({ text, ...CALLER })).PCMU, 'PCMU');
}
