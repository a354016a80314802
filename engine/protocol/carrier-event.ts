/** What a carrier said about one leg. `job` is set on the second leg of a transfer. */
export type CarrierEvent = { id: string; at: number; leg: string; job?: string; carrier?: string } & (
  | { type: 'ringing' | 'answered' | 'beep' | 'announced' | 'stream_started' | 'stream_lost' }
  | { type: 'answered_by'; by: 'human' | 'machine' | 'unknown' }
  | { type: 'gathered'; digits: string }
  | { type: 'ended'; cause: EndCause }
);

export type EndCause = 'hung_up' | 'busy' | 'no_answer' | 'failed';
