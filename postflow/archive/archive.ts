import { randomUUID } from 'node:crypto';
import { type CallRow, callStore } from '../../adapters/database/calls.js';
import { leftNumbers } from '../../adapters/database/left-numbers.js';
import { qualityStore } from '../../adapters/database/quality.js';
import type { Speech, TranscribeOptions } from '../../adapters/speech/types.js';
import { withItsValues } from '../../adapters/temporal/large-values.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { diagnose } from '../debugger/diagnose.js';
import { measure } from '../quality/measure.js';
import { assembleAudio, readChannel } from './audio.js';
import { evidenceOf, numbersLeftIn } from './evidence.js';
import { archiveKey, readAnnotations, readEvidence, readManifest, type Storage, toJsonLines } from './files.js';
import type { Annotation, BackupSpan, Evidence, Manifest } from './types.js';

export interface FinishedCall {
  record: CallRecord;
  /** Temporal's history as JSON. A simulated call has none. */
  history?: string;
  /** Default: the one that the record leads to. */
  outcome?: string;
  recordingOn?: boolean;
  /** Whether a backup transcript will follow. Default true. */
  transcribes?: boolean;
  simulated?: boolean;
}

export type Note = Pick<Annotation, 'text' | 'author' | 'visit_id' | 'at_ms'>;

export type Archive = ReturnType<typeof openArchive>;

/** As much of a call's line in the list as its manifest gives. */
export function rowOf(manifest: Manifest): CallRow {
  const { call_id: id, flow, version, direction, transport, from, to, simulated } = manifest;
  const started_at = Date.parse(manifest.started_at);
  const ended_at = started_at + Math.round(manifest.duration_sec * 1000);
  // A run that was terminated in Temporal never reached an outcome, and is not live either.
  const end = { ended_at, outcome: manifest.outcome ?? 'terminated', last_state: null, diagnoses: [] };
  return { id, flow, version, direction, transport, from, to, started_at, simulated, ...end };
}

/** Finished calls. Every write can be repeated, since each is an activity that may be retried. */
export function openArchive({ blobs, database }: Storage) {
  const calls = callStore(database);
  const putManifest = (manifest: Manifest) =>
    blobs.put(archiveKey(manifest.call_id, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);

  async function index(evidence: Evidence): Promise<void> {
    const { manifest, events } = evidence;
    const row = rowOf(manifest);
    const { id, flow, version, started_at, simulated } = row;
    const states = events.flatMap((event) => (event.type === 'transition_committed' ? [event.to] : []));
    const said = events.flatMap((event) => (event.type === 'transcription' ? [event.text] : []));
    const diagnoses = [...new Set(diagnose(evidence).map(({ code }) => code))];
    await qualityStore(database).save({ id, flow, version, started_at, simulated }, measure(events));
    for (const number of simulated ? [] : numbersLeftIn(evidence)) await leftNumbers(database).add(id, number);
    await calls.save({ ...row, diagnoses, last_state: states.at(-1) ?? null }, [...states, ...said]);
  }

  async function store(call: FinishedCall): Promise<Evidence> {
    const { record, history, outcome, recordingOn = false, transcribes = true, simulated } = call;
    const { manifest: bare, ...rest } = evidenceOf(record, { simulated });
    const id = bare.call_id;
    const tracks = simulated ? null : await assembleAudio(blobs, id, bare.duration_sec * 1000);
    await Promise.all([
      blobs.put(archiveKey(id, 'record.json'), JSON.stringify(record)),
      blobs.put(archiveKey(id, 'bus_events.jsonl'), toJsonLines(rest.events)),
      blobs.put(archiveKey(id, 'backup_transcript.jsonl'), ''),
      blobs.put(archiveKey(id, 'annotations.jsonl'), ''),
      history === undefined || blobs.put(archiveKey(id, 'history.json'), withItsValues(history, blobs, id)),
    ]);
    const recording = { on: recordingOn || tracks !== null, tracks };
    const backup_transcript = tracks && transcribes ? ({ status: 'pending' } as const) : null;
    const manifest = { ...bare, outcome: outcome ?? bare.outcome, recording, backup_transcript };
    await putManifest(manifest);
    return { manifest, ...rest };
  }

  return {
    read: (callId: string) => readEvidence(blobs, callId),

    /** Writes all the rows that an archive gives. */
    index,

    async write(call: FinishedCall): Promise<Evidence> {
      const { id } = call.record.start.call;
      const evidence = (await readEvidence(blobs, id)) ?? (await store(call));
      if (!call.simulated) {
        await blobs.deletePrefix(archiveKey(id, 'recording'));
        await blobs.delete(archiveKey(id, 'label.json'));
      }
      await index(evidence);
      return evidence;
    },

    /** Hears both channels again. The live transcript, in the events, is left as it is. */
    async transcribe(callId: string, speech: Pick<Speech, 'transcribe'>, watch?: TranscribeOptions): Promise<void> {
      if ((await readManifest(blobs, callId))?.backup_transcript?.status !== 'pending') return;
      const backup: BackupSpan[] = [];
      for (const channel of ['caller', 'riff'] as const) {
        for (const { startMs, endMs, text, confidence } of await speech.transcribe(
          readChannel(blobs, callId, channel),
          watch,
        )) {
          backup.push({ channel, start_ms: startMs, end_ms: endMs, text, confidence });
        }
      }
      backup.sort((a, b) => a.start_ms - b.start_ms);
      // Read afresh, as the caller may have been erased in the meantime.
      const evidence = await readEvidence(blobs, callId);
      if (!evidence) return;
      await blobs.put(archiveKey(callId, 'backup_transcript.jsonl'), toJsonLines(backup));
      await index({ ...evidence, backup });
      await putManifest({ ...evidence.manifest, backup_transcript: { status: 'complete' } });
    },

    async transcriptFailed(callId: string, error: string): Promise<void> {
      const manifest = await readManifest(blobs, callId);
      if (manifest) await putManifest({ ...manifest, backup_transcript: { status: 'failed', error } });
    },

    /** Returns all of the call's annotations, the new one included. */
    async annotate(callId: string, note: Note): Promise<Annotation[]> {
      const added: Annotation = { type: 'annotation', id: randomUUID(), created_at: new Date().toISOString(), ...note };
      await blobs.put(`${archiveKey(callId, 'annotations')}/${Date.now()}-${added.id}.json`, JSON.stringify(added));
      const all = await readAnnotations(blobs, callId);
      await blobs.put(archiveKey(callId, 'annotations.jsonl'), toJsonLines(all));
      return all;
    },
  };
}
