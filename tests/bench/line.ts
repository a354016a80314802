import { createVault } from '../../adapters/vault.js';
import { formatTable } from '../../cli/output.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { understand } from '../../engine/understanding/understand.js';
import { Session } from '../../line/session.js';
import { SimulatedVoice } from '../../simulator/voice.js';
import { openWire } from '../../simulator/wires.js';
import { spaceChannel } from '../simulator/space-channel.js';
import { WIRE_NAMES, WIRES } from '../support/wires.js';

const CALLS = 200;
const SECONDS = 24;
const KEY_EVERY_FRAMES = 400;
const SILENT_FRAME = new Uint8Array(160).fill(0xff);

/** Recorded calls that each stream 20 ms frames and press a key every 8 s. Only time inside the sessions counts. */
function load(wireName, { plan, now: startedAt, content }) {
  const vault = createVault();
  const keyMs = [];
  let busyMs = 0;
  const calls = Array.from({ length: CALLS }, (_, index) => {
    const call = { id: `c${index}`, from: null, to: null, direction: 'inbound', transport: wireName };
    const start = { engine: ENGINE_VERSION, plan, call, startedAt, config: {}, content, slots: {} };
    const voice = new SimulatedVoice(start);
    const half = GatewayHalf.begin(start, { understand, vault });
    const sent = [];
    const send = (data) => sent.push(data);
    const session = new Session({
      half,
      understand,
      vault,
      send,
      record: true,
      peekClip: ({ text }) => voice.render(text),
    });
    const wire = openWire(WIRES[wireName], call.id);
    session.handle({ type: 'connected', translator: wire.translator }, startedAt);
    return { session, wire, sent };
  });
  for (let frame = 0; frame < SECONDS * 50; frame++) {
    const now = startedAt + 20 * (frame + 1);
    const frames = calls.map(({ wire }) => wire.audio(frame, SILENT_FRAME));
    const began = performance.now();
    for (const [index, { session }] of calls.entries()) {
      session.handle({ type: 'message', data: frames[index] }, now);
      if (session.deadline <= now) session.handle({ type: 'tick' }, now);
    }
    busyMs += performance.now() - began;
    const caller = calls[(frame % KEY_EVERY_FRAMES) / (KEY_EVERY_FRAMES / CALLS)];
    if (!caller) continue;
    const data = caller.wire.key(String(1 + (frame % 7)), frame, now);
    caller.sent.length = 0;
    const pressed = performance.now();
    caller.session.handle({ type: 'message', data }, now);
    keyMs.push(performance.now() - pressed);
    if (!caller.sent.some((one) => caller.wire.parse(one).type === 'audio')) throw new Error('A key got no audio.');
  }
  keyMs.sort((a, b) => a - b);
  return { keyMs, share: keyMs.reduce((sum, ms) => sum + ms, busyMs) / (SECONDS * 1000) };
}

/** What `line/` alone costs, with no socket or Temporal. */
export async function benchLine() {
  const setup = await spaceChannel();
  const rows = [['Transport', `Share of a core for ${CALLS} calls`, 'Key to first frame: median', 'p99']];
  for (const wire of WIRE_NAMES) {
    load(wire, setup);
    const { keyMs, share } = load(wire, setup);
    const at = (quantile) => `${keyMs[Math.floor(quantile * keyMs.length)].toFixed(3)} ms`;
    rows.push([wire, `${(share * 100).toFixed(1)}%`, at(0.5), at(0.99)]);
  }
  console.log(formatTable(rows));
}
