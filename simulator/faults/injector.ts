type Range = [least: number, most: number];
export type Odds = { chance: number; ms?: Range; forMs?: Range };

/** What can go wrong in a simulated call, with how often it does in a random call that is prone to it, and for how long. */
export const FAULTS = {
  // Once a call. `ms` is a delay each way, then the most that a message is delayed on top of it.
  latency: { chance: 1, ms: [10, 200] },
  jitter: { chance: 1, ms: [5, 120] },
  // Once a call, `ms` after its start and for `forMs`.
  socket_drop: { chance: 0.6, ms: [0, 30_000], forMs: [100, 40_000] },
  other_gateway: { chance: 0.3, ms: [0, 30_000], forMs: [100, 3_000] },
  gateway_killed: { chance: 0.3, ms: [0, 30_000], forMs: [100, 40_000] },
  temporal_outage: { chance: 0.6, ms: [0, 30_000], forMs: [1_000, 40_000] },
  // For a mark, a key or a prompt.
  ack_lost: { chance: 0.3 },
  ack_late: { chance: 0.3, ms: [50, 3_000] },
  key_repeated: { chance: 0.4 },
  echo: { chance: 0.3, ms: [50, 400] },
  // For an utterance.
  misheard: { chance: 0.4, ms: [0, 2] },
  interims: { chance: 0.9 },
  final_late: { chance: 0.5, ms: [300, 6_000] },
  final_lost: { chance: 0.5 },
  final_repeated: { chance: 0.5, ms: [10, 55_000] },
  recogniser_mute: { chance: 0.2 },
  recogniser_fails: { chance: 0.2 },
  // For a live sentence, a job or a Talker's reply.
  render_slow: { chance: 0.4, ms: [300, 8_000] },
  render_fails: { chance: 0.2 },
  job_slow: { chance: 0.6, ms: [500, 16_000] },
  job_fails: { chance: 0.3 },
  talker_slow: { chance: 0.4, ms: [500, 12_000] },
  talker_fails: { chance: 0.3 },
  // For a message between the gateway and the workflow.
  signal_lost: { chance: 0.2 },
  signal_unconfirmed: { chance: 0.2 },
  signal_slow: { chance: 0.3, ms: [20, 3_000] },
  poll_lost: { chance: 0.3 },
} satisfies Record<string, Odds>;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as FaultKind[];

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
