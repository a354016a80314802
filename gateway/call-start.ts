import { randomBytes } from 'node:crypto';
import { type CallFacts, type CallStart, ENGINE_VERSION } from '../engine/call/state.js';
import type { Catalog } from '../preflow/catalog.js';
import type { GatewayConfig } from './config.js';
import { Refusal } from './refusal.js';

export const newCallId = (): string => randomBytes(8).toString('hex');

/** A call of the version that answers this caller now. */
export async function callStart(
  { catalog, config }: { catalog: Catalog; config: GatewayConfig },
  flow: string,
  call: CallFacts,
): Promise<CallStart> {
  const served = await catalog.answering(flow, call.direction === 'inbound' ? call.from : call.to);
  if (!served) {
    const names = catalog.flows().map(({ name }) => name);
    throw new Refusal(404, 'unknown_flow', `No flow is named "${flow}". Running: ${names.join(', ') || 'none'}.`);
  }
  if (!served.plan.needsCaller) {
    throw new Refusal(400, 'no_caller', `The flow "${flow}" never speaks, so it cannot take a call.`);
  }
  return {
    engine: ENGINE_VERSION,
    plan: served.plan,
    content: served.content,
    config: served.config,
    call,
    slots: {},
    startedAt: Date.now(),
    maxDurationMs: config.gateway.max_call_length,
  };
}
