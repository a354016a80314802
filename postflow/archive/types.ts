import type { Alignment } from '../../engine/audio/recording.js';
import type { Transport } from '../../engine/call/input.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { CallRecord } from '../../engine/protocol/messages.js';

export const ARCHIVE_FORMAT = 1;

export type Channel = 'caller' | 'riff';

/** `manifest.json`. It is written last, so an archive that has one is whole. */
export interface Manifest {
  format: number;
  trace_format: number;
  call_id: string;
  flow: string;
  version: string;
  direction: 'inbound' | 'outbound';
  transport: Transport;
  from: string | null;
  to: string | null;
  /** ISO time of the call clock's zero. */
  started_at: string;
  duration_sec: number;
  /** Null while the call is live. */
  outcome: string | null;
  simulated: boolean;
  /** `on` says whether the flow was set to record. With no audio, `tracks` is null. */
  recording: { on: boolean; tracks: Record<Channel, Alignment> | null };
  /** Null when there is no audio to transcribe, or riff.yaml turns it off. */
  backup_transcript: { status: 'pending' | 'complete' | 'failed'; error?: string } | null;
}

/** A line of `backup_transcript.jsonl`. Times are on the call's clock. */
export interface BackupSpan {
  channel: Channel;
  start_ms: number;
  end_ms: number;
  text: string;
  confidence: number;
}

/** A line of `annotations.jsonl`: somebody's opinion, which no diagnosis ever reads. */
export interface Annotation {
  type: 'annotation';
  id: string;
  created_at: string;
  text: string;
  author: string | null;
  visit_id: string | null;
  at_ms: number | null;
}

/** All that is known of one call: archived, live or simulated. */
export interface Evidence {
  manifest: Manifest;
  record: CallRecord;
  events: TraceEvent[];
  backup: BackupSpan[];
  annotations: Annotation[];
}
