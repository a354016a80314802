/** What can go wrong in a simulated call. */
export const FAULT_KINDS = [
  // Once a call. `ms` is a delay each way, then the most that a message is delayed on top of it.
  'latency',
  'jitter',
  // Once a call, `ms` after its start and for `forMs`.
  'socket_drop',
  'other_gateway',
  'gateway_killed',
  'temporal_outage',
  // For a mark, a key or a prompt.
  'ack_lost',
  'ack_late',
  'key_repeated',
  'echo',
  // For an utterance.
  'misheard',
  'interims',
  'final_late',
  'final_lost',
  'final_repeated',
  'recogniser_mute',
  'recogniser_fails',
  // For a live sentence, a job or a Talker's reply.
  'render_slow',
  'render_fails',
  'job_slow',
  'job_fails',
  'talker_slow',
  'talker_fails',
  // For a message between the gateway and the workflow.
  'signal_lost',
  'signal_unconfirmed',
  'signal_slow',
  'poll_lost',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

export interface Fault {
  kind: FaultKind;
  /** Which chance it took, counting from 1: the third mark, say. */
  nth: number;
  ms: number;
  forMs?: number;
}

/** Asked at each chance for a kind of fault. */
export type FaultInjector = (kind: FaultKind) => Fault | undefined;

export const NO_FAULTS: FaultInjector = () => undefined;

/** Counts the chances, and lets `decide` say which are taken. */
export function injectorFrom(decide: (kind: FaultKind, nth: number) => Fault | undefined): FaultInjector {
  const chances = new Map<FaultKind, number>();
  return (kind) => {
    const nth = (chances.get(kind) ?? 0) + 1;
    chances.set(kind, nth);
    return decide(kind, nth);
  };
}

export const scriptedFaults = (faults: Fault[]): FaultInjector =>
  injectorFrom((kind, nth) => faults.find((fault) => fault.kind === kind && fault.nth === nth));
