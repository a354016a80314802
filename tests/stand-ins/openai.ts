import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { listen, type ModelRequest, promptTokens, Script, sendEvents, sendJson, tokensIn } from './models/script.js';

const completion = z
  .strictObject({
    model: z.string().min(1),
    messages: z.array(z.strictObject({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })).min(1),
    max_completion_tokens: z.int().positive().optional(),
    stream: z.boolean().optional(),
    stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
    response_format: z
      .discriminatedUnion('type', [
        z.strictObject({ type: z.literal('json_object') }),
        z.strictObject({
          type: z.literal('json_schema'),
          json_schema: z.strictObject({ name: z.string().regex(/^[\w-]{1,64}$/), schema: z.looseObject({}) }),
        }),
      ])
      .optional(),
  })
  .refine((body) => body.stream || !body.stream_options, 'stream_options is only allowed when streaming')
  .refine(
    (body) => body.response_format?.type !== 'json_object' || /json/i.test(JSON.stringify(body.messages)),
    "messages must contain the word 'json' to use a response_format of type 'json_object'",
  );

function fail(response: ServerResponse, status: number, message: string, code: string | null = null): void {
  sendJson(response, status, { error: { message, type: 'invalid_request_error', param: null, code } });
}

async function answer(script: Script, asked: ModelRequest, body: z.infer<typeof completion>, response: ServerResponse) {
  const reply = await script.replyTo(asked);
  if (reply.status) return fail(response, reply.status, reply.text || 'The server had an error.');
  const usage = { prompt_tokens: promptTokens(asked), completion_tokens: tokensIn(reply.text) };
  const finish_reason = { length: 'length', blocked: 'content_filter', other: 'error', stop: 'stop' }[
    reply.ends ?? 'stop'
  ];
  const { model } = asked;
  if (body.stream) {
    const pieces = reply.pieces.map((content) => ({ model, choices: [{ delta: { content }, finish_reason: null }] }));
    const counted = body.stream_options?.include_usage ? [{ model, choices: [], usage }] : [];
    return sendEvents(response, reply, pieces, [
      { model, choices: [{ delta: {}, finish_reason }] },
      ...counted,
      '[DONE]',
    ]);
  }
  if (reply.drop) response.destroy();
  if (reply.drop || reply.hang) return;
  const message = { role: 'assistant', content: reply.text };
  sendJson(response, 200, { model, choices: [{ index: 0, message, finish_reason }], usage });
}

/** OpenAI's chat completions on loopback, scripted like the Gemini stand-in. Its `env` points every known provider at it. */
export async function startOpenAi({ needsKey = true } = {}) {
  const script = new Script('stand-in-openai-key');
  const { url: origin, close } = await listen((request, body, response) => {
    if (request.url !== '/v1/chat/completions') return fail(response, 404, `Invalid URL (POST ${request.url})`);
    const key = request.headers.authorization?.replace('Bearer ', '');
    if (needsKey && key !== script.key)
      return fail(response, 401, `Incorrect API key provided: ${key}`, 'invalid_api_key');
    const { data, error } = completion.safeParse(body);
    if (!data) {
      script.refusals.push(z.prettifyError(error));
      return fail(response, 400, z.prettifyError(error));
    }
    const format = data.response_format;
    const asked: ModelRequest = {
      kind: format ? 'verdict' : 'talk',
      model: data.model,
      system: data.messages.find(({ role }) => role === 'system')?.content ?? '',
      messages: data.messages.flatMap(({ role, content }) => (role === 'system' ? [] : [{ role, text: content }])),
      text: data.messages.at(-1)?.content ?? '',
      schema: format?.type === 'json_schema' ? format.json_schema.schema : undefined,
      body,
      headers: request.headers,
    };
    return answer(script, asked, data, response);
  });
  const url = `${origin}/v1`;
  const keys = { OPENAI_API_KEY: script.key, GROQ_API_KEY: script.key };
  const env = { ...keys, OPENAI_BASE_URL: url, GROQ_BASE_URL: url, OLLAMA_BASE_URL: url };
  return Object.assign(script, { url, env, close });
}
