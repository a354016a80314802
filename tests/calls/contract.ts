import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { speakAsCaller } from '../../cli/caller/script.js';
import { eventually, finishedCall } from '../support/calls.js';
import { NUMBERS, pressAtMenu, reachedMenu } from './desk.js';

/** Someone on a phone of any kind, on a call of the desk flow. */
interface Party {
  id: string;
  press(key: string): unknown;
  /** Resolves once the last sample has been sent. */
  speak(samples: Int16Array): Promise<void>;
  /** Resolves once Riff's first words have reached them. */
  greeted(): Promise<void>;
  isOver(): boolean;
  /** Cuts the socket as a network would. */
  dropSocket(): void;
  hangUp(): void;
}

interface Phones {
  stack;
  backend;
  callIn(options: { speaks?: boolean }): Party | Promise<Party>;
  /** Has Riff dial someone, who picks up. */
  pickUp(): Promise<Party>;
  /** Has Riff dial someone who turns the call down, and resolves to its id. */
  decline(): Promise<string>;
  texts(): Promise<{ to: string; text: string }[]>;
}

/** What a call does whatever carries it: the browser phone, or any carrier. `phones` is read once the tests run. */
export function callContract(transport: string, phones: () => Phones) {
  const finished = ({ id }) => finishedCall(phones().stack, id);
  const press = (party: Party, menu: number, key: string) => pressAtMenu(phones().stack, party, party.id, menu, key);
  const afterCall = (id: string) => phones().backend.requestsOf('closing', id);

  describe.concurrent(`a call by ${transport}`, () => {
    test('takes each key once, and ends after its goodbye', async ({ expect }) => {
      const caller = await phones().callIn({});
      await press(caller, 1, '1');
      await press(caller, 2, '9');
      const { path, eventsOf, record, outcome } = await finished(caller);
      expect([outcome, record.start.call.transport]).toEqual(['completed', transport]);
      expect(path).toEqual(['greeting', 'menu', 'hours', 'menu', 'bye']);
      expect(eventsOf('key_pressed')).toHaveLength(2);
      const heardOut = { played: [{ text: 'Bye.' }], how: expect.not.stringMatching('cut') };
      expect(eventsOf('audio_done').at(-1)).toMatchObject(heardOut);
      await eventually(() => expect(caller.isOver()).toBe(true));
    });

    test('understands spoken words', async ({ expect }) => {
      const { stack, callIn } = phones();
      const words = await speakAsCaller(await stack.context.speech(), 'goodbye');
      const caller = await callIn({ speaks: true });
      // As a caller would, this one says it again if a busy machine missed it.
      while (!caller.isOver()) {
        await reachedMenu(stack, caller.id, 1);
        await caller.speak(words);
        await caller.speak(new Int16Array(3 * 8000));
      }
      expect((await finished(caller)).outcome).toBe('completed');
    });

    test('resumes after a dropped socket, with no second greeting', async ({ expect }) => {
      const caller = await phones().callIn({});
      await press(caller, 1, '1');
      await reachedMenu(phones().stack, caller.id, 2);
      caller.dropSocket();
      await press(caller, 3, '9');
      const { path, eventsOf } = await finished(caller);
      expect(path).toEqual(['greeting', 'menu', 'hours', 'menu', 'bye']);
      expect(eventsOf('line_attached').map(({ resumed }) => resumed)).toEqual([false, true]);
    });

    test('post-call work only on the happy path: a hang-up mid-greeting gets exactly one run', async ({ expect }) => {
      const caller = await phones().callIn({});
      await caller.greeted();
      caller.hangUp();
      expect((await finished(caller)).outcome).toBe('caller_hung_up');
      await eventually(() => readFileSync(join(phones().stack.dataDir, 'calls', caller.id, 'manifest.json')));
      await eventually(() => expect(afterCall(caller.id)).toHaveLength(1));
    });

    test('that Riff places is answered by a person, and can send a text', async ({ expect }) => {
      const callee = await phones().pickUp();
      await press(callee, 1, '8');
      await press(callee, 2, '9');
      expect((await finished(callee)).result).toMatchObject({ outcome: 'completed', answeredBy: 'human' });
      const texts = (await phones().texts()).filter(({ text }) => text === `Call ${callee.id}`);
      expect(texts).toMatchObject([{ to: NUMBERS.staff }]);
    });

    test('that is turned down is busy, and its after-call work runs once', async ({ expect }) => {
      const id = await phones().decline();
      expect((await finished({ id })).outcome).toBe('busy');
      await eventually(() => expect(afterCall(id)).toMatchObject([{ outcome: 'busy' }]));
    });
  });
}
