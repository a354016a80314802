import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { writeWav } from '../../adapters/audio/wav.js';
import { queryRecord } from '../../adapters/temporal/call-runs.js';
import { originalRun } from '../../adapters/temporal/original-run.js';
import { isMissing } from '../../adapters/temporal/workflows.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { decodeG711, LINE_RATE, SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import { type CallSummary, fold, summarise } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import type { ServerMessage } from '../../line/browser.js';
import { readStoppedCall } from '../../postflow/recovery/finish-call.js';
import { formatStep, type Step } from '../../simulator/steps.js';
import { callWorkflowId } from '../../workflows/names.js';
import type { Context } from '../context.js';
import { note } from '../output.js';
import { serveFlow } from '../served-flow.js';
import { BrowserLine } from './browser-line.js';
import { requestBrowserCall } from './requests.js';
import { followScript, speakAsCaller, voiceSteps } from './script.js';

/** A workflow closes once its last job has a result. Past this, the record is read as it stands. */
const CLOSING_MS = 30_000;

export interface ScriptedCall {
  flow: string;
  steps: Step[];
  from?: string;
  /** A WAV file for what the caller heard. */
  save?: string;
  /** Whether to print captions as they come. */
  live: boolean;
}

function showCaption(message: ServerMessage): void {
  if (message.type !== 'caption' || !message.final || !message.text) return;
  note(`${message.who === 'riff' ? 'Riff:  ' : 'Caller:'} ${message.text}`);
}

function wavOf(pieces: { mulaw: Uint8Array; playsAt: number }[]): Uint8Array {
  const offset = (at: number) => Math.round((at - (pieces[0]?.playsAt ?? 0)) * SAMPLES_PER_MS);
  const samples = new Int16Array(
    pieces.reduce((end, piece) => Math.max(end, offset(piece.playsAt) + piece.mulaw.length), 0),
  );
  for (const { mulaw, playsAt } of pieces) samples.set(decodeG711(mulaw, 'PCMU'), offset(playsAt));
  return writeWav([samples], LINE_RATE);
}

/** Calls as a browser does, and then reads what happened from the call's workflow. */
export async function makeScriptedCall(context: Context, script: ScriptedCall): Promise<CallSummary> {
  const steps = await voiceSteps(script.steps, async (text) => speakAsCaller(await context.speech(), text));
  const riff = await serveFlow(context, script.flow);
  const { client } = await context.temporal();
  const { id, socket } = await requestBrowserCall(riff, { flow: riff.reference, from: script.from });
  const heard: Parameters<typeof wavOf>[0] = [];
  let lastError = 'The socket could not be opened.';
  const line = new BrowserLine({
    gateways: [riff.url],
    socket,
    onAudio: (mulaw, playsAt) => script.save && heard.push({ mulaw, playsAt }),
    onMessage(message) {
      if (message.type === 'error') lastError = message.message;
      if (script.live) showCaption(message);
    },
  });
  const hangUp = () => line.send({ type: 'hangup' });
  process.once('SIGINT', hangUp);
  const unused = await followScript(line, steps);
  process.off('SIGINT', hangUp);
  if (line.connections === 0) throw new UserError(`The call was not taken. ${lastError}`);
  if (line.outcome === 'disconnected')
    throw new UserError(`The line of call ${id} dropped, and no gateway took it back.`);
  if (unused.length > 0) note(`The call ended before these steps: ${unused.map(formatStep).join(' ')}`);
  if (script.save) await writeFile(script.save, wavOf(heard));

  await closing(client, id);
  const record = await client
    .withDeadline(Date.now() + CLOSING_MS, () => recordOf(client, callWorkflowId(id)))
    .catch((error: unknown) => {
      throw new UserError(
        `Call ${id} ended as ${line.outcome}, but Temporal did not give its record: ${messageOf(error)}`,
      );
    });
  const { state, events } = fold(record);
  return summarise(id, state, events);
}

/** A workflow that was stopped has no ending of its own, so it gets the one that its archive has. */
async function recordOf(client: Client, workflowId: string): Promise<CallRecord> {
  const run = await originalRun(client, workflowId);
  if (!run || run.status === 'RUNNING' || run.status === 'COMPLETED') return queryRecord(client, workflowId);
  return (await readStoppedCall(client, run)).record;
}

/** A very short call can be over before its first signal has started the workflow. */
async function closing(client: Client, id: string): Promise<void> {
  const deadline = Date.now() + CLOSING_MS;
  const closed = () => client.withDeadline(deadline, () => client.workflow.result(callWorkflowId(id)));
  while (await closed().then(() => false, isMissing)) await sleep(100);
}
