import { describe, expect, it } from 'vitest';
import { asking } from './flows.js';
import { babble, isSilent, Rig } from './rig.js';

const withUrgent = (flow: string) => `interrupts: { emergency: { aliases: [chest pain], to: help, urgent: true } }
${flow}  help: { say: Advice for 9 seconds., next: done }
`;

describe('typing', () => {
  async function typeFor(rig, seconds: number) {
    for (let second = 0; second < seconds; second++) {
      rig.send(JSON.stringify({ type: 'typing' }));
      await rig.wait(1000);
    }
    return rig;
  }
  // The question takes two seconds, and the caller then has six.
  const call = () => new Rig('browser', asking('type: text'), { microphone: false });

  it('holds the silence timer until five seconds after it stops', async () => {
    const rig = await (await typeFor(call(), 30)).until(35_000);
    expect(rig.of('timeout').map(({ when }) => when)).toEqual([34_000]);
  });

  it('holds it for two minutes at most', async () => {
    expect((await typeFor(call(), 130)).of('timeout').map(({ when }) => when)).toEqual([128_000]);
  });
});

describe('urgent words', () => {
  it('in a sensitive slot are kept out of the recording and captions, with all that follows in the same breath', async () => {
    const rig = await new Rig('browser', withUrgent(asking('type: digits, length: 16, sensitive: true'))).until(3000);
    rig.say('four one one one chest pain', babble(7000));
    await rig.until(6000);
    expect(rig.path).toEqual(['ask', 'help']);
    await rig.until(25_000);
    expect(isSilent(rig.recording.caller(2500, 10_500))).toBe(true);
    expect(JSON.stringify([rig.events, rig.got('caption'), rig.of('signal')])).not.toMatch(/four one|4111/);
  });

  it.each([
    ['its echo', 'if you have chest pain', ['notice', 'done']],
    ['a caller', 'I have chest pain', ['notice', 'help']],
  ])('over a notice that names them, from %s', async (_, words, path) => {
    const flow = `start: notice
states:
  notice: { say: "If you have chest pain, hang up within 4 seconds.", barge_in: false, next: done }
  done: { end: completed, say: Bye. }
`;
    const rig = await new Rig('telnyx', withUrgent(flow)).until(600);
    rig.say(words, babble(1200));
    expect((await rig.until(5000)).path).toEqual(path);
  });

  it('are hinted to the recogniser where nothing else is listened for', async () => {
    const rig = await new Rig(
      'telnyx',
      withUrgent('start: done\nstates:\n  done: { end: completed, say: Bye. }\n'),
    ).until(100);
    expect(rig.of('expect')).toMatchObject([{ listen: { interrupts: [{ name: 'emergency' }] } }]);
  });

  it('cannot be waited for without end by a goodbye', async () => {
    const rig = await new Rig(
      'telnyx',
      withUrgent('start: done\nstates:\n  done: { end: completed, say: Bye. }\n'),
    ).until(1000);
    rig.say('the evening news', babble(30_000));
    expect((await rig.until(10_000)).of('hang_up')).toMatchObject([{ when: 7000 }]);
  });
});

it('a yes over the apology for a read-back that could not be said confirms nothing', async () => {
  const rig = await new Rig('browser', asking('type: digits, length: 2, confirm: true'), { live: /^I heard/ }).until(
    2500,
  );
  rig.press('12');
  rig.tell({ type: 'render_failed', id: rig.of('render')[0].id, message: 'No voice.' });
  await rig.wait(500);
  rig.press('1');
  rig.say('yes');
  await rig.wait(1400);
  expect([rig.of('confirmation'), rig.of('input_ignored').length]).toEqual([[], 2]);
});
