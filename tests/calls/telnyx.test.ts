import { expect, test } from 'vitest';
import { openTelephony } from '../../adapters/carriers/telephony.js';
import { telnyx } from '../../adapters/carriers/telnyx/telnyx.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { carrierContract } from './carrier-contract.js';

const started = carrierContract(telnyx, startTelnyx);

test.for([-400, 400])('a webhook signed %i seconds from now is refused', async (skewSec) => {
  const { carrier } = started();
  expect(await carrier.announceCall('v3:stale', { skewSec })).toBe(401);
  expect(carrier.commandsTo('v3:stale')).toEqual([]);
});

test('a webhook that is malformed or of an unknown kind does no harm', async () => {
  const { network } = started().carrier;
  expect(await network.deliver({ nothing: true })).toBe(400);
  expect(await network.deliver(network.event('message.sent', { to: [{}], from: {} }))).toBe(200);
});

test("the probe for riff doctor prints the carrier's own error", async () => {
  const { config } = started().stack.context;
  const env = { ...config.env, TELNYX_API_KEY: 'wrong', TELNYX_PUBLIC_KEY: 'x' };
  const wrong = await (await openTelephony([telnyx], { ...config, env })).probe();
  expect(wrong.map(({ status }) => status)).toEqual(['failed', 'failed', 'ok', 'failed']);
  expect(wrong[0]).toMatchObject({
    detail: expect.stringContaining('10009'),
    fix: expect.stringContaining('TELNYX_API_KEY'),
  });
});
