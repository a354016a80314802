import type { Codec } from '../engine/audio/g711.js';
import type { RecordingChunk } from '../engine/audio/recording.js';
import type { Hangup } from '../engine/call/input.js';
import type { Listen, Reading, VoiceWindow } from '../engine/call/listening.js';
import type { ModelUse } from '../engine/call/models.js';
import type { Sentence, TalkerRequest } from '../engine/call/stage.js';
import type { TraceEvent } from '../engine/call/trace.js';
import type { Batch, Poll, PollReply } from '../engine/protocol/messages.js';
import type { Translator, WireMessage } from './transport.js';

/** All that can happen to a session. */
export type SessionEvent =
  /** A socket has shown whose line it is. It replaces any earlier one, whose messages and close must no longer be passed on. */
  | { type: 'connected'; translator: Translator }
  | { type: 'message'; data: WireMessage }
  | { type: 'disconnected' }
  /** The shell knows by other means that the call is over, such as a carrier's webhook. */
  | Hangup
  /** The shell hit a bug or an outage that this call cannot survive: apologise and end it. */
  | { type: 'fault'; message: string }
  /** The session's `deadline` has come. An early or extra tick is harmless. */
  | { type: 'tick' }
  /** Bare G.711 in the codec asked for. `live`: it had to be synthesised just now. */
  | { type: 'rendered'; id: number; audio: Uint8Array; live: boolean }
  | { type: 'render_failed'; id: number; message: string }
  | { type: 'talker_text'; id: number; text: string }
  | { type: 'talker_done'; id: number }
  | { type: 'talker_failed'; id: number; message: string }
  | ({ type: 'voice' } & VoiceWindow)
  | ({ type: 'words' } & Reading)
  | { type: 'recognition_failed'; utterance: number; message: string }
  /** Evidence for the trace, from the voice, the recogniser or the Talker. */
  | { type: 'model_used'; use: ModelUse }
  | { type: 'warning'; code: string; message: string }
  | { type: 'signal_delivered' }
  | { type: 'signal_failed' }
  | { type: 'poll_replied'; reply: PollReply }
  | { type: 'poll_failed' };

/** What a session asks of its shell, to be carried out in order. Audio is 8 kHz. */
export type Effect =
  /** Answer with `rendered` or `render_failed`. Without `cache` the text is a secret: store and log none of it. */
  | { type: 'render'; id: number; sentence: Sentence; codec: Codec; cache: boolean }
  /** Answer with any number of `talker_text`, then `talker_done` or `talker_failed`. */
  | { type: 'talk'; id: number; request: TalkerRequest }
  /** The `render` or `talk` with this id is no longer wanted. */
  | { type: 'cancel'; id: number }
  /** Answer with `voice`, in order. `at` jumps where the line was too quiet to be worth a look. */
  | { type: 'detect'; samples: Int16Array; at: number }
  /** The recogniser's part: answer with `words` or `recognition_failed`. `expect` is a hint ahead of any utterance. */
  | { type: 'expect'; listen: Listen }
  | { type: 'utterance_begin'; utterance: number; listen: Listen }
  | { type: 'utterance_audio'; utterance: number; samples: Int16Array }
  | { type: 'utterance_pause'; utterance: number; pause: number }
  | { type: 'utterance_end'; utterance: number }
  | { type: 'utterance_cancel'; utterance: number }
  | { type: 'record'; chunk: RecordingChunk }
  /** Answer with `signal_delivered` or `signal_failed`. The session keeps one in flight, and spaces its retries. */
  | { type: 'signal'; batch: Batch }
  /** Answer with `poll_replied` or `poll_failed`. None is asked for before the workflow is known to exist. */
  | { type: 'poll'; poll: Poll }
  /** For live views. The workflow's journal is the record. */
  | { type: 'trace'; events: TraceEvent[] }
  /** End the carrier's leg: closing its socket does not. */
  | { type: 'hang_up' }
  /** Close the current socket. The call's last `record` comes before it. */
  | { type: 'close'; reason: 'ended' | 'refused' }
  /** The last effect: drop the session. Close its socket too, unless the half says that it `mayReclaim` the call. */
  | { type: 'finished'; why: 'over' | 'abandoned' | 'fenced' };
