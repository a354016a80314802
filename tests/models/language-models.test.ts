import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { createVerdictActivities } from '../../activities/verdict.js';
import { createLanguageModels } from '../../adapters/models/language-models.js';
import { startGemini } from '../stand-ins/gemini.js';
import { startOpenAi } from '../stand-ins/openai.js';
import { setupFrom } from '../support/speech.js';

const forever = new AbortController().signal;
const schema = { type: 'object', properties: { option: { enum: ['news', 'none'] } }, required: ['option'] };
const asking = (model, more = {}) => ({
  role: 'classifier',
  model,
  system: 'Pick one.',
  messages: [{ role: 'user', text: 'what happened today' }],
  schema,
  ...more,
});

let provider;
afterEach(async () => {
  vi.unstubAllEnvs();
  await provider?.close();
});

describe.each([
  { model: 'gemini-3.5-flash-lite', start: startGemini, key: 'GEMINI_API_KEY', refusal: 'API_KEY_INVALID' },
  { model: 'google/gemini-3.8-flash', start: startGemini, key: 'GEMINI_API_KEY', refusal: 'API_KEY_INVALID' },
  { model: 'openai/small', start: startOpenAi, key: 'OPENAI_API_KEY', refusal: 'Incorrect API key' },
  { model: 'groq/vendor/large', start: startOpenAi, key: 'GROQ_API_KEY', refusal: 'Incorrect API key' },
])('$model', ({ model, start, key, refusal }) => {
  let models;
  beforeEach(async () => {
    provider = await start();
    models = await createLanguageModels(setupFrom({ prices: { [model]: { input: 2, output: 10 } } }, provider.env));
  });
  afterEach(() => expect(provider.refusals).toEqual([]));

  async function talk(reply, request = asking(model)) {
    provider.next('talk', reply);
    const pieces = [];
    const use = await models.talk(request, (piece) => pieces.push(piece), forever);
    return { pieces, use };
  }

  test('gives a verdict with its tokens, priced from the table', async () => {
    provider.next('verdict', { json: { option: 'news' } });
    const { value, use } = await models.verdict(asking(model), forever);
    expect(value).toEqual({ option: 'news' });
    expect(use).toMatchObject({ role: 'classifier', model, output_tokens: 5 });
    expect(use.cost_usd).toBeCloseTo((use.input_tokens * 2 + 5 * 10) / 1e6, 9);
    expect(provider.requests).toMatchObject([{ model: model.replace(/^\w+\//, ''), text: 'what happened today' }]);
  });

  test.each([
    ['rubbish', { text: 'I would pick the news' }, 'was not JSON: I would pick the news'],
    ['JSON of another shape', { json: ['news'] }, 'did not fit the schema'],
    ['JSON with none of the fields', { json: { choice: 'news' } }, 'did not fit the schema'],
    ['nothing', { text: '' }, 'was empty'],
    ['a cut reply', { text: '{"option":', ends: 'length' }, 'ended early'],
    ['a blocked prompt', { ends: 'blocked' }, 'ended early'],
  ])('refuses %s, and still prices it', async (_name, reply, message) => {
    provider.next('verdict', reply);
    const error = await models.verdict(asking(model), forever).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: 'bad_reply', message: expect.stringContaining(message) });
    expect(error.use.cost_usd).toBeGreaterThan(0);
  });

  test.each([
    [{ status: 429 }, 'quota'],
    [{ status: 404 }, 'unknown_model'],
    [{ status: 503 }, 'unavailable'],
    [{ drop: true }, 'unavailable'],
  ])('names the kind of error behind %o after one request', async (reply, kind) => {
    provider.next('verdict', reply);
    await expect(models.verdict(asking(model), forever)).rejects.toMatchObject({ kind });
    expect(provider.requests).toHaveLength(1);
  });

  test("a bad key that looks like a weak model: Temporal and the doctor get the provider's error", async () => {
    provider.key = 'another-key';
    const { askModel } = createVerdictActivities({ models });
    const failure = await askModel(asking(model), Date.now() + 60_000).catch((e) => e);
    expect(failure).toMatchObject({ type: 'bad_key', nonRetryable: true, message: expect.stringContaining(refusal) });
    expect(failure.details).toMatchObject([{ model, error: failure.message }]);
    expect(failure.message).not.toContain(provider.env[key]);
    expect(await models.probe(model)).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining(refusal),
      fix: expect.stringContaining(key),
    });
  });

  test('gives a verdict up at its deadline', async () => {
    provider.next('verdict', { hang: true });
    const { askModel } = createVerdictActivities({ models });
    await expect(askModel(asking(model), Date.now() + 100)).rejects.toMatchObject({ type: 'slow', nonRetryable: true });
  });

  test('says what it needs when it has no key, and asks nothing', async () => {
    const keyless = await createLanguageModels(setupFrom({}, { ...provider.env, [key]: ' ' }));
    const needs = `The model ${model} needs a key: set ${key}.`;
    expect([models.needs(model), keyless.needs(model)]).toEqual([undefined, needs]);
    expect(await keyless.talk(asking(model), () => {}, forever)).toMatchObject({ error: needs });
    expect(await keyless.probe(model)).toMatchObject({ status: 'off', detail: needs });
    expect(provider.requests).toEqual([]);
    expect(await models.probe(model)).toMatchObject({ status: 'ok' });
  });

  test('streams the Talker piece by piece', async () => {
    const { pieces, use } = await talk({ pieces: ['Good ', 'morning. ', 'How are you?'] });
    expect(pieces).toEqual(['Good ', 'morning. ', 'How are you?']);
    expect(use).toMatchObject({ role: 'talker', model, output_tokens: 7 });
    expect(use.error).toBeUndefined();
  });

  test.each([[{ text: '' }], [{ text: 'Good', drop: true }], [{ text: 'Good', ends: 'length' }], [{ status: 500 }]])(
    'reports a Talker that answers %o',
    async (reply) => expect((await talk(reply)).use.error).toBeTruthy(),
  );

  test('stops the Talker when the caller interrupts, which is no failure', async () => {
    provider.next('talk', { pieces: ['One. ', 'Two. '], hang: true });
    const interruption = new AbortController();
    const onText = vi.fn(() => interruption.abort());
    expect((await models.talk(asking(model), onText, interruption.signal)).error).toBeUndefined();
    expect(onText.mock.calls).toEqual([['One. ']]);
  });

  test('lets the Talker speak first, or twice running, and keeps sealed values from it', async () => {
    await talk('Hello.', asking(model, { system: '', messages: [] }));
    await talk('Well?', asking(model, { messages: [{ role: 'assistant', text: 'It is ⟦sealed:abc⟧.' }] }));
    expect(provider.asked('talk').map(({ messages }) => messages.at(-1).role)).toEqual(['user', 'user']);
    expect(provider.requests[1].messages[0].text).toBe('It is ••••.');
  });
});

describe('Gemini', () => {
  test('is sent only the schema keywords that it takes, and has list prices', async () => {
    provider = await startGemini();
    vi.stubEnv('GOOGLE_GENAI_USE_VERTEXAI', 'true');
    const properties = { pattern: { type: 'string', pattern: '^a', minLength: 1 }, ok: { anyOf: [{ const: 'yes' }] } };
    const request = asking('gemini/gemini-2.5-flash', { schema: { type: 'object', properties } });
    const models = await createLanguageModels(setupFrom({}, provider.env));
    expect((await models.verdict(request, forever)).use.cost_usd).toBeUndefined();
    expect(provider.requests[0].schema.properties).toEqual({
      pattern: { type: 'string' },
      ok: { anyOf: [{ enum: ['yes'] }] },
    });
    const listed = await models.verdict({ ...request, model: 'gemini-3.5-flash-lite' }, forever);
    expect(listed.use.cost_usd).toBeGreaterThan(0);
  });
});

describe('a local server', () => {
  beforeEach(async () => {
    provider = await startOpenAi({ needsKey: false });
  });

  test("is found through riff.yaml, and never sees another provider's account", async () => {
    vi.stubEnv('OPENAI_API_KEY', 'a-secret-for-openai');
    vi.stubEnv('OPENAI_ORG_ID', 'a-secret-organisation');
    const models = await createLanguageModels(setupFrom({ providers: { office: { base_url: provider.url } } }, {}));
    provider.next('verdict', '<think>Hmm.</think>\n```json\n{"option": "none"}\n```');
    expect((await models.verdict(asking('office/tiny:3b'), forever)).value).toEqual({ option: 'none' });
    expect(JSON.stringify(provider.requests[0].headers)).not.toContain('secret');
    expect(models.needs('shed/tiny')).toContain('set providers.shed.base_url in riff.yaml');
  });

  test("never has its model's thoughts spoken", async () => {
    provider.next('talk', { pieces: ['<th', 'ink>The caller', ' is rude.</thi', 'nk>\n\nHello', ' there.'] });
    const pieces = [];
    const models = await createLanguageModels(setupFrom({}, { OLLAMA_BASE_URL: provider.url }));
    await models.talk(asking('ollama/tiny'), (piece) => pieces.push(piece), forever);
    expect(pieces).toEqual(['Hello', ' there.']);
  });

  test('cannot have its key written in riff.yaml', () => {
    expect(() => setupFrom({ providers: { office: { api_key_env: 'sk-12345' } } })).toThrow('not the key itself');
  });
});
