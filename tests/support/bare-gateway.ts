import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { callStart, newCallId } from '../../gateway/call-start.js';
import { CallWorkflows } from '../../gateway/call-workflows.js';

/**
 * A call with the gateway's real half and its real requests to Temporal, but no line. Prompts take no time, so hours of
 * a call pass in seconds. `more` is added to the workflow's argument.
 */
export async function bareCall(context, flow: string, more = {}, { signalsEachInput = false } = {}) {
  const id = newCallId();
  const facts = { id, from: '+12025550142', to: null, direction: 'inbound', transport: 'browser' };
  const start = await callStart({ catalog: await context.catalog(), config: context.config }, flow, facts);
  const half = GatewayHalf.begin(start, { understand, vault: context.vault });
  const workflows = new CallWorkflows(await context.temporal());
  const { startedAt } = start;
  const polled = new EventEmitter();
  let begin = { start, attached: true, ...more };
  let polling: AbortController | undefined;
  let dead = false;

  const hear = (event) => half.hear(event, Date.now());

  async function flush() {
    while (half.pending > 0 && !half.fenced) {
      await workflows.signal(id, { ...half.nextBatch(Number.POSITIVE_INFINITY), startedAt }, begin);
      half.batchDelivered();
      begin = undefined;
    }
  }

  async function pollUntilOver() {
    while (!half.finished && !dead) {
      polling = new AbortController();
      const reply = await workflows.poll(id, { ...half.poll(), startedAt }, polling.signal).catch(() => sleep(100));
      if (reply && !dead) half.receive(reply, Date.now());
      polled.emit('reply');
    }
  }

  /** Plays every prompt, and waits for every job, up to the next question or the goodbye. */
  async function settle() {
    for (;;) {
      if (signalsEachInput) await flush();
      if (half.fenced) throw new Error(`The gateway lost call ${id}.`);
      const { stage, speaking } = half.state;
      if (speaking) hear({ type: 'audio_done', stage: stage.id, how: 'acknowledged', played: [] });
      else if (stage.after !== 'wait') return;
      else await Promise.all([once(polled, 'reply'), flush()]);
    }
  }

  hear({ type: 'attach', transport: 'browser' });
  await flush();
  void pollUntilOver();
  await settle();
  return {
    id,
    half,
    flush,
    async press(keys: string) {
      for (const key of keys) {
        hear({ type: 'dtmf', key, began: half.state.stage.visit });
        await settle();
      }
    },
    hangUp() {
      hear({ type: 'hangup', by: 'caller' });
      return flush();
    },
    die() {
      dead = true;
      polling?.abort();
    },
  };
}
