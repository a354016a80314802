import { describe, expect, test } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { MASK, openSpeech, openValues } from '../../engine/sealed.js';
import { ScriptedCall } from '../support/scripted-call.js';

const form = (fields: string, rest = '') => `
start: form
states:
  form:
    collect: { ${fields} }
    ${rest}
    on_give_up: stopped
    next: done
  stopped: { end: stopped }
  done: { end: completed }
`;
const PHONE = 'phone: { type: phone, ask: "Number?", confirm: true }';

describe('confirm', () => {
  test('read-back generated, not built from the stored value: the digits match exactly', () => {
    const call = new ScriptedCall(form(PHONE)).say('two oh two, five five five, oh one seven seven');
    expect(call.state.slots.phone).toBe('+12025550177');
    expect(call.saying).toBe('I heard 2 0 2, 5 5 5, 0 1 7 7. Is that right?');
    expect(call.listen().press('1').state.outcome).toBe('completed');
  });

  test('early endpointing splits an answer: the parts are joined', () => {
    const call = new ScriptedCall(form(PHONE)).say('two oh two, five five five');
    expect(call.stage).toMatchObject({ speech: [], timer: { name: 'entry' } });
    expect(call.say('oh one four two').state.slots.phone).toBe('+12025550142');
  });

  test('no empties the slot and asks again, and three refusals give up', () => {
    const call = new ScriptedCall(form(PHONE)).say('2025550177').say('no');
    expect([call.state.slots.phone, call.saying]).toEqual([null, `${PHRASES.refused} Number?`]);
    expect(call.say('2025550177').say('no').say('2025550177').say('no').state.outcome).toBe('stopped');
  });

  test('another value at the read-back is read back in its turn', () => {
    expect(new ScriptedCall(form(PHONE)).say('2025550177').say('no, 202 555 0178').saying).toContain('0 1 7 8');
  });

  test('a value that was never confirmed does not leave the state', () => {
    const call = new ScriptedCall(form(PHONE)).say('2025550177').silence().silence().silence();
    expect(call.summary).toMatchObject({ outcome: 'stopped', slots: {} });
    expect(call.state.slots.phone).toBeNull();
  });

  test('a value heard again, slightly changed, does not disturb the confirmed one', () => {
    const call = new ScriptedCall(
      form('who: { type: name, ask: "Name?", confirm: true }, age: { type: number, ask: "Age?" }'),
    );
    call.say('Dana Marr').say('yes').say('Dana Mar');
    expect(call.state.slots.who).toBe('Dana Marr');
    expect(call.saying).toContain('Age?');
  });
});

describe('review', () => {
  const reviewed = () =>
    new ScriptedCall(
      form(
        'zip: { type: digits, length: 5, ask: "Zip?", label: zip code }, seats: { type: number, ask: "Seats?" }',
        'review: true',
      ),
    )
      .press('02139')
      .say('four');

  test('reads everything back', () => {
    expect(reviewed().saying).toBe("Here's what I have. Zip code: 0 2 1 3 9. Seats: 4. Is that right?");
    expect(reviewed().press('1').state.outcome).toBe('completed');
  });

  test('on no, asks which to change, and changes only that', () => {
    const call = reviewed().say('no');
    expect(call.saying).toContain(PHRASES.whichToChange);
    expect(call.press('2').say('six').say('yes').summary).toMatchObject({
      outcome: 'completed',
      slots: { zip: '02139', seats: 6 },
    });
  });

  test('takes the item in the same breath', () => expect(reviewed().say('no, the zip code').saying).toBe('Zip?'));
});

describe('offer', () => {
  const OFFERED = form(
    'phone: { type: phone, ask: "Number?", offer: { value: "{{ call.from }}", ask: "Use this one?" } }',
  );

  test('yes takes the value', () =>
    expect(new ScriptedCall(OFFERED).say('yes').state.slots.phone).toBe('+12025550142'));
  test('no asks', () => expect(new ScriptedCall(OFFERED).press('2').saying).toBe('Number?'));
  test('a withheld number is not offered', () => {
    const call = { id: 'c1', from: null, to: null, direction: 'inbound', transport: 'simulator' } as const;
    expect(new ScriptedCall(OFFERED, { call }).saying).toBe('Number?');
  });
});

test('valid refuses a value with its reason, and never stores it', () => {
  const call = new ScriptedCall(
    form(
      'seats: { type: number, ask: "Seats?", valid: { if: "slots.seats < 9", otherwise: "{{ slots.seats }} is too many." } }',
    ),
  );
  expect(call.say('twelve').saying).toBe('12 is too many. Seats?');
  expect(call.eventsOf('slot_write')).toEqual([]);
});

test('an impossible value is asked for again, with the reason', () => {
  expect(new ScriptedCall(form('day: { type: date, ask: "When?" }')).say('February 30th 1990').saying).toMatch(
    /February.* When\?$/,
  );
});

test('several slots given in one breath are all taken', () => {
  const call = new ScriptedCall(
    form('day: { type: date, range: future, ask: "Day?" }, at: { type: time, ask: "Time?" }'),
  );
  expect(call.say('tomorrow at 3 pm').summary).toMatchObject({
    outcome: 'completed',
    slots: { day: '2027-03-03', at: '15:00' },
  });
});

test('an optional slot is passed over on silence', () => {
  expect(new ScriptedCall(form('note: { type: text, ask: "Note?", required: false }')).silence().state.outcome).toBe(
    'completed',
  );
});

test('a pound sign after a complete entry is not an answer to the next question', () => {
  const call = new ScriptedCall(
    form('zip: { type: digits, length: 5, ask: "Zip?" }, flat: { type: number, ask: "Flat?", required: false }'),
  );
  expect(call.press('90210#').saying).toBe('Flat?');
  expect(call.press('#').state.outcome).toBe('completed');
});

test('a caller who fails twice at a list of values is told their keys', () => {
  const call = new ScriptedCall(form('size: { type: enum, values: [small, large], ask: "Size?" }'));
  expect(call.silence().silence().saying).toContain('For large, press 2.');
});

test('a pause ends an entry of no fixed length', () => {
  expect(
    new ScriptedCall(form('code: { type: digits, min_length: 2, max_length: 8, ask: "Code?" }')).press('400').silence()
      .state.slots.code,
  ).toBe('400');
});

describe('a sensitive slot', () => {
  const SECRET = `
start: intro
tools: { verify: { http: { method: POST, url: "http://127.0.0.1:1/verify" } } }
states:
  intro: { say: Hello., next: form }
  form:
    collect:
      pin: { type: digits, length: 6, sensitive: true, confirm: true, ask: "PIN?", valid: { if: "slots.pin != '000000'", otherwise: Not all zeros. } }
    next: verify
  verify: { do: verify, with: { pin: "{{ slots.pin }}" }, next: done, on_failure: done }
  done: { end: completed }
`;

  test.each([
    ['keyed ahead, during the greeting', (call) => call.press('739184')],
    ['spoken in two parts', (call) => call.listen().say('seven three nine').say('one eight four')],
  ])('%s, reaches the tool and the read-back but no record', (_how, give) => {
    const call = give(new ScriptedCall(SECRET));
    expect(openSpeech(call.vault, call.saying)).toContain('7 3 9, 1 8 4');
    call.listen().say('yes');
    expect(openValues(call.vault, call.state.jobs[0].args)).toEqual({ pin: '739184' });
    const written = JSON.stringify([call.record.journal, call.events, call.summary]).replace(/⟦[^⟧]*⟧|\d{13}/g, '');
    expect(written).not.toMatch(/739|7 3 9|seven|"key":"\d"/);
    expect(call.summary.slots).toEqual({ pin: MASK });
  });

  test('is still checked by valid', () =>
    expect(new ScriptedCall(SECRET).listen().press('000000').saying).toBe('Not all zeros. PIN?'));

  test.each([true, false])("has its valid tried in the flow's time zone, sensitive: %s", (sensitive) => {
    const valid = `{ if: "'9' in ('2027-01-01T00:00:00Z' | as_time)", otherwise: Not now. }`;
    const flow = `timezone: Asia/Tokyo${SECRET}`.replace(/sensitive: true/, `sensitive: ${sensitive}`);
    const call = new ScriptedCall(flow.replace(/valid: .*zeros\. \}/, `valid: ${valid}`));
    expect(call.listen().press('739184').saying).toContain('Is that right?');
  });
});
