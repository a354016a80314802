import type { JobResult } from './job.js';
import type { Ahead, Meaning, Utterance } from './listening.js';
import type { ModelUse } from './models.js';
import type { TimerName } from './stage.js';

/** `browser`, `simulator`, `none`, or on a phone call the name of its carrier. */
export type Transport = string;

export const isPhoneCall = (transport: Transport): boolean => !['browser', 'simulator', 'none'].includes(transport);

/** A clip as the line played it. Times are epoch milliseconds. */
export interface Played {
  text: string;
  /** The `idOf` what the stage asked for. Absent for the Talker's words, and in histories from before there were ids. */
  partOf?: string;
  startedAt: number;
  /** Less than `lengthMs` if it was cut. */
  playedMs: number;
  lengthMs: number;
  source: 'prerendered' | 'live' | 'talker';
}

export interface AudioDone {
  type: 'audio_done';
  stage: string;
  /** `timer`: no acknowledgement came. `cut`: another stage or the hang-up took over. `failed`: no audio could be made. */
  how: 'acknowledged' | 'timer' | 'cut' | 'failed';
  /** Only clips that began. */
  played: Played[];
}

export interface Transcript extends Utterance {
  /** `typed`, `offline`, or a model's name. */
  source: string;
  startedAt: number;
  endedAt: number;
  ahead?: Ahead;
}

export interface Hangup {
  type: 'hangup';
  by: 'caller' | 'riff' | 'carrier' | 'operator' | 'watchdog';
  /** For a call that had not reached an End: `no_answer`, `busy`, `failed`, `lost`. Default `caller_hung_up`. */
  outcome?: string;
}

/** Evidence for the trace. It never moves the call. */
export type Notice = { type: 'notice' } & (
  | { about: 'model'; use: ModelUse }
  | {
      about: 'ignored';
      reason: 'echo' | 'backchannel' | 'no_barge_in' | 'entry_complete' | 'call_over' | 'same_answer' | 'overtaken';
      heard: string;
    }
  | { about: 'warning'; code: string; message: string }
  | { about: 'gap'; reason: string }
);

/** What reaches a call from outside its line. The workflow offers these to the gateway, which numbers them. */
export type Offered =
  | { type: 'result'; job: string; result: JobResult }
  | { type: 'answered_by'; by: 'human' | 'machine' | 'unknown' }
  /** A voicemail's greeting is over. */
  | { type: 'beep' }
  | {
      type: 'command';
      command: { action: 'end' } | { action: 'redirect'; to: string } | { action: 'event'; name: string };
    }
  | Hangup
  | Notice;

export type InputBody =
  /** The first enters the start state; a later one resumes the stage. */
  | { type: 'attach'; transport: Transport }
  /** `began` is the visit in which the caller started. Sensitive keys and words are masked, and their values sealed. */
  | { type: 'dtmf'; key: string; began: string; meaning: Meaning }
  /** With urgent words in it, `otherwise` is what it would have meant without that interrupt. */
  | ({ type: 'transcript'; began: string; meaning: Meaning; otherwise?: Meaning } & Transcript)
  | AudioDone
  /** The `entry` timer carries what the unfinished entry was taken to mean. */
  | { type: 'timeout'; stage: string; timer: TimerName; meaning?: Meaning }
  /** Something broke for this call alone: apologise and end it. */
  | { type: 'fault'; message: string }
  | Offered;

/** `seq` counts from 1; `at` is epoch milliseconds. */
export type Input = InputBody & { seq: number; at: number };

/** What the line reports, before anything is understood or numbered. */
export type LineEvent =
  | { type: 'dtmf'; key: string; began: string }
  | ({ type: 'transcript'; began: string } & Transcript)
  | { type: 'timeout'; stage: string; timer: TimerName }
  | Extract<InputBody, { type: 'attach' | 'fault' }>
  | AudioDone
  | Hangup
  | Notice;

export type CallerEvent = Extract<LineEvent, { type: 'dtmf' | 'transcript' }>;
export type IgnoredReason = Extract<Notice, { about: 'ignored' }>['reason'];

export const ignored = (input: CallerEvent, reason: IgnoredReason): Notice => ({
  type: 'notice',
  about: 'ignored',
  reason,
  heard: input.type === 'dtmf' ? input.key : input.text,
});
