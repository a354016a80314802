import type { Speakable } from '../wording/speakable.js';
import type { Listen } from './listening.js';
import type { ChatMessage } from './models.js';

/** One clip. `text` may hold sealed values (see `sealed.ts`): those are opened to be spoken, and never cached. */
export interface Sentence {
  text: string;
  /** An author's recording, from the root flow's folder. */
  file?: string;
}

export type TimerName = 'no_input' | 'entry' | 'hold' | 'deadline';

/** What the line should be doing now. A stage with the id of the one in force changes nothing. */
export interface Stage {
  id: string;
  /** Such as `menu#2`. */
  visit: string;
  /** A new stage cuts whatever still plays. A stage that says anything gets one `audio_done`, whole or cut. */
  speech: Speakable[];
  /** Words to stream from the Talker, after `speech`. */
  talk?: TalkerRequest;
  /** When false, keys and words that begin during the speech are reported as `ignored`. */
  bargeIn: boolean;
  /** While a Say plays, this is what the next question will listen for. */
  listen: Listen;
  /**
   * After the speech: `continue` moves on at `audio_done`, `listen` waits for the caller, `wait` for a job,
   * `hang_up` ends the call, and `leave` drops the line but keeps a bridged call up.
   */
  after: 'continue' | 'listen' | 'wait' | 'hang_up' | 'leave';
  /** Runs from the end of the speech, or from the start if there is none. `no_input` and `entry` wait while the caller speaks. */
  timer?: { name: Exclude<TimerName, 'deadline'>; afterMs: number };
  /** Epoch milliseconds at which the `deadline` timer fires, whatever is playing. */
  deadlineAt?: number;
  /** A verdict is pending, so words wait for the next stage. */
  holdsWords?: boolean;
  /** The caller may be giving a sensitive value: record silence on their channel. */
  sensitive?: boolean;
}

export interface TalkerRequest {
  model: string;
  system: string;
  messages: ChatMessage[];
  /** Cut from each sentence before it is spoken, ignoring case. */
  neverSay: string[];
  /** Said if the first sentence takes longer than `afterMs`. */
  filler?: { afterMs: number; speech: Speakable[] };
  /** Said if the Talker fails, yields no audio, or has no next sentence for `timeoutMs`. */
  fallback: Speakable[];
  timeoutMs: number;
}
