import { describe, expect, it } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { Line } from '../../line/line.js';
import { saying } from './flows.js';
import { Rig, shareAt } from './rig.js';

const render = (rig, index) => {
  const { id, sentence } = rig.of('render')[index];
  rig.tell({ type: 'rendered', id, audio: rig.clip(sentence.text), live: true });
};

describe('live sentences', () => {
  const call = (text, live = /^Live/) => new Rig('browser', saying(text), { live, microphone: false });

  it('are rendered while the one before plays, and follow it with no gap', async () => {
    const rig = call('Fixed. Live one. Live two. Live three.');
    expect(rig.of('render').map(({ sentence }) => sentence.text)).toEqual(['Live one.', 'Live two.']);
    await rig.until(1500);
    render(rig, 1);
    render(rig, 0);
    await rig.until(3000);
    render(rig, 2);
    await rig.until(8000);
    expect(shareAt(rig.played(0, 8000), 1000)).toBeGreaterThan(0.99);
    expect(rig.of('audio_done')[0].played.map(({ source }) => source)).toEqual(['prerendered', 'live', 'live', 'live']);
  });

  it('are preceded by a request to hold when they are slow', async () => {
    const rig = await call('Live one.').until(3000);
    render(rig, 0);
    await rig.until(7000);
    expect(rig.spoken).toEqual([PHRASES.hold, 'Live one.']);
  });

  it.each([
    ['fails', (id) => ({ type: 'render_failed', id, message: 'No voice.' })],
    ['is empty', (id) => ({ type: 'rendered', id, audio: new Uint8Array(), live: true })],
    ['never ends', () => ({ type: 'tick' })],
  ])('give way to an apology, with what follows them, when the render %s', async (_how, answer) => {
    const rig = call('Fixed. Live one. Is that right?');
    rig.tell(answer(rig.of('render')[0].id));
    await rig.until(20_000);
    expect(rig.spoken.filter((text) => text !== PHRASES.hold)).toEqual(['Fixed.', PHRASES.trouble, 'Goodbye.']);
    expect(rig.of('audio_done')[0].how).toBe('failed');
    expect(rig.warnings).toEqual(['render_failed']);
  });

  it('give way to a tone when nothing at all can be said', async () => {
    const rig = await call('Hello.', /./).until(20_000);
    expect(rig.spoken).toEqual(['(tone)', '(tone)']);
    expect(rig.of('hang_up')).toHaveLength(1);
  });

  it('are called off, and their late audio dropped, when the caller hangs up', async () => {
    const rig = await call('Fixed. Live one.').until(500);
    rig.hangUp();
    render(rig, 0);
    expect(rig.of('cancel')).toMatchObject([{ id: rig.of('render')[0].id }]);
    expect(rig.spoken).toEqual(['Fixed.']);
  });
});

describe('the Talker', () => {
  const listen = { language: 'en-US', timezone: 'UTC', expect: { kind: 'open' }, interrupts: [] };

  /** A line on its own, whose voice is instant and takes a second over each sentence. */
  function talking(neverSay = []) {
    const filler = { afterMs: 1000, speech: [{ text: 'Let me see.' }] };
    const talk = {
      model: 'm',
      system: '',
      messages: [],
      neverSay,
      filler,
      fallback: [{ text: 'Pardon?' }],
      timeoutMs: 3000,
    };
    const stage = { id: 's1', visit: 'chat#1', speech: [], talk, bargeIn: true, listen, after: 'listen' };
    const audio = new Uint8Array(8000);
    const [requests, said, warnings] = [[], [], []];
    let [now, lastId] = [0, 0];
    const output = {
      request: (effect) => requests.push(effect),
      send: (message) => message.type === 'caption' && said.push(`${now} ${message.text}`),
      warn: (code) => warnings.push(code),
      nextId: () => ++lastId,
    };
    const line = new Line({ output, stage, peekClip: () => audio });
    line.attach('PCMU', undefined);
    line.follow(stage, now);
    const { id } = requests.find(({ type }) => type === 'talk');
    const chat = { said, warnings, done: undefined, voice: () => audio };
    chat.until = (ms) => {
      for (; now <= ms; now += 10) {
        for (const { type, id } of requests.splice(0)) {
          if (type === 'render') line.playout.handle({ type: 'rendered', id, audio: chat.voice(), live: true }, now);
        }
        chat.done ??= line.next(now);
      }
      now = ms;
    };
    chat.tell = (type, more) => line.playout.handle({ type, id, ...more }, now);
    chat.stream = (...texts) => texts.map((text) => chat.tell('talker_text', { text }));
    chat.words = () => chat.done.played.map(({ text }) => text);
    return chat;
  }

  it('is spoken a sentence at a time, before its reply is whole', () => {
    const chat = talking();
    chat.stream('Dr. Lee is fr', 'ee at 3.', '30 today. ', 'Shall');
    chat.until(500);
    expect(chat.said).toEqual(['0 Dr. Lee is free at 3.30 today.']);
    chat.stream(' I book **that**?');
    chat.tell('talker_done');
    chat.until(3000);
    expect(chat.done.played).toMatchObject([{ source: 'talker' }, { text: 'Shall I book that?', source: 'talker' }]);
  });

  it('is covered by the filler when it is slow', () => {
    const chat = talking();
    chat.until(1500);
    chat.stream('Here it is.');
    chat.tell('talker_done');
    chat.until(5000);
    expect(chat.said[0]).toBe('1000 Let me see.');
    expect(chat.words()).toEqual(['Let me see.', 'Here it is.']);
  });

  it('loses each sentence with a forbidden phrase, however it is split, spelled or nested', () => {
    const chat = talking(['I guarantee', 'example.com', 'free of charge']);
    chat.stream(
      'Yes i GUAR',
      'ANTEE it is. I I  guarantee guarantee. See example.com. It is free-of-charge. Vis',
      'it us.',
    );
    chat.tell('talker_done');
    chat.until(5000);
    expect(chat.words()).toEqual(['Visit us.']);
  });

  it('gives way to the fallback line if every sentence is forbidden', () => {
    const chat = talking(['guaranteed']);
    chat.stream('It is guaranteed.');
    chat.tell('talker_done');
    chat.until(5000);
    expect(chat.words()).toEqual(['Pardon?']);
  });

  it('cannot have a sealed value read aloud', () => {
    const chat = talking();
    chat.stream('Your PIN is ⟦sealed:v1.abc.def⟧ today.');
    chat.tell('talker_done');
    chat.until(3000);
    expect(chat.words()).toEqual(['Your PIN is •••• today.']);
  });

  it('made, but never played', () => {
    const chat = talking();
    chat.voice = () => new Uint8Array();
    chat.stream('A reply with no audio.');
    chat.tell('talker_done');
    chat.until(3000);
    expect(chat.words()).toEqual(['Pardon?']);
    expect(chat.warnings).toEqual(['talker_failed']);
  });

  it.each([
    ['says nothing', (chat) => [chat.stream(' ... '), chat.tell('talker_done')], ['Pardon?']],
    ['fails', (chat) => chat.tell('talker_failed', { message: 'Bad key.' }), ['Pardon?']],
    ['never starts', () => {}, ['Let me see.', 'Pardon?']],
    ['stalls in mid-sentence', (chat) => chat.stream('One moment. Your total is'), ['One moment.', 'Pardon?']],
  ])('gives way to the fallback when it %s', (_how, misbehave, words) => {
    const chat = talking();
    misbehave(chat);
    chat.until(8000);
    expect(chat.words()).toEqual(words);
  });

  it('is stopped when it runs away', () => {
    const chat = talking();
    for (let count = 0; count < 1000; count++) chat.stream('And this is one more sentence of fifty characters. ');
    chat.until(60_000);
    expect(chat.words().length).toBeLessThanOrEqual(40);
  });
});
