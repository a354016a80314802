import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { writeWav } from '../../../adapters/audio/wav.js';
import { type ModelRequest, promptTokens, type Reply, type Script, sendEvents, sendJson, tokensIn } from './script.js';

const TEXT_MODELS = ['gemini-3.5-flash-lite', 'gemini-3.8-flash', 'gemini-2.5-flash', 'gemini-2.5-flash-lite'];
const VOICE_MODELS = ['gemini-3.8-flash-lite-tts', 'gemini-3.8-flash-tts', 'gemini-3.1-flash-tts-preview'];
const RATE = 24_000;
export const SPOKEN_MS_PER_CHARACTER = 40;
/** The stand-in's whole voice. */
export const VOICE_HZ = 440;

const STATUSES = { 400: 'INVALID_ARGUMENT', 403: 'PERMISSION_DENIED', 404: 'NOT_FOUND', 429: 'RESOURCE_EXHAUSTED' };
const KEYWORDS = `$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems minimum
  maximum anyOf oneOf properties additionalProperties required propertyOrdering`.split(/\s+/);

function isSupported(schema): boolean {
  if (Array.isArray(schema)) return schema.every(isSupported);
  if (typeof schema !== 'object' || schema === null) return true;
  const { properties = {}, $defs = {}, items, anyOf, oneOf } = schema;
  const inner = [...Object.values(properties), ...Object.values($defs), items, anyOf, oneOf];
  return Object.keys(schema).every((keyword) => KEYWORDS.includes(keyword)) && inner.every(isSupported);
}

const part = z.strictObject({ text: z.string().min(1), speechMetadata: z.object({ style: z.string() }).optional() });
const content = z.strictObject({ role: z.enum(['user', 'model']), parts: z.array(part).min(1) });
const generate = z.strictObject({
  contents: z.array(content).refine((turns) => turns.at(-1)?.role === 'user', 'must end with a user turn'),
  systemInstruction: content.optional(),
  generationConfig: z.strictObject({
    maxOutputTokens: z.int().positive().optional(),
    responseMimeType: z.literal('application/json').optional(),
    responseJsonSchema: z.unknown().refine(isSupported, 'has an unsupported keyword').optional(),
    responseModalities: z.tuple([z.literal('AUDIO')]).optional(),
    speechConfig: z
      .strictObject({
        voiceConfig: z.union([
          z.strictObject({ voice: z.string() }),
          z.strictObject({ prebuiltVoiceConfig: z.strictObject({ voiceName: z.string() }) }),
        ]),
      })
      .optional(),
    thinkingConfig: z
      .union([z.strictObject({ thinkingLevel: z.string() }), z.strictObject({ thinkingBudget: z.int() })])
      .optional(),
  }),
});

function fail(response: ServerResponse, code: number, message: string, details?: unknown[]): void {
  sendJson(response, code, { error: { code, message, status: STATUSES[code] ?? 'INTERNAL', details } });
}

function faultIn(model: string, config: z.infer<typeof generate>['generationConfig'], request: IncomingMessage) {
  if (Number(request.headers['x-server-timeout']) < 10) return 'The deadline is too short. The minimum is 10s.';
  if (VOICE_MODELS.includes(model) !== Boolean(config.responseModalities)) return 'Unsupported response modalities.';
  if (config.responseJsonSchema && !config.responseMimeType) return 'A schema needs a response MIME type.';
  const thinking = JSON.stringify(config.thinkingConfig ?? {});
  if (model === 'gemini-3.8-flash' && thinking.includes('MINIMAL')) return 'Thinking level MINIMAL is not supported.';
  if (model.startsWith('gemini-2.') && thinking.includes('thinkingLevel')) return 'Thinking level is not supported.';
  return undefined;
}

function audioPart(text: string, { audio }: Reply) {
  const length = ((audio === 'short' ? 20 : text.length * SPOKEN_MS_PER_CHARACTER) * RATE) / 1000;
  const tone = Int16Array.from({ length }, (_, index) => 8000 * Math.sin((2 * Math.PI * VOICE_HZ * index) / RATE));
  if (audio === 'pcm') {
    const data = Buffer.from(tone.buffer).toString('base64');
    return { inlineData: { mimeType: `audio/L16;codec=pcm;rate=${RATE}`, data } };
  }
  const wav = writeWav([tone], RATE);
  const data = wav.subarray(0, audio === 'cut' ? wav.length * 0.8 : undefined).toString('base64');
  return { inlineData: { mimeType: 'audio/wav', data } };
}

async function answer(script: Script, asked: ModelRequest, streams: boolean, response: ServerResponse) {
  const reply = await script.replyTo(asked);
  if (reply.status) {
    return fail(
      response,
      reply.status,
      reply.text || (reply.status === 429 ? 'Quota exceeded.' : 'An error occurred.'),
    );
  }
  const candidatesTokenCount = tokensIn(asked.kind === 'speech' ? asked.text.repeat(6) : reply.text);
  const last = (parts: unknown[]) => ({
    usageMetadata: { promptTokenCount: promptTokens(asked), candidatesTokenCount },
    ...(reply.ends === 'blocked'
      ? { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }
      : {
          candidates: [
            {
              content: parts.length > 0 ? { role: 'model', parts } : {},
              finishReason: { length: 'MAX_TOKENS', other: 'OTHER', stop: 'STOP' }[reply.ends ?? 'stop'],
            },
          ],
        }),
  });
  if (streams) {
    const pieces = reply.pieces.map((text) => ({ candidates: [{ content: { role: 'model', parts: [{ text }] } }] }));
    return sendEvents(response, reply, pieces, [last([])]);
  }
  if (reply.drop) response.destroy();
  if (reply.drop || reply.hang) return;
  if (asked.kind !== 'speech') return sendJson(response, 200, last(reply.text ? [{ text: reply.text }] : []));
  sendJson(response, 200, last(reply.audio === 'empty' ? [] : [audioPart(asked.text, reply)]));
}

export function geminiHttp(script: Script) {
  return (request: IncomingMessage, body: unknown, response: ServerResponse) => {
    const route = /^\/v1beta\/models\/([\w.-]+):(generateContent|streamGenerateContent\?alt=sse)$/.exec(
      request.url ?? '',
    );
    const [, model = '', method] = route ?? [];
    if (request.headers['x-goog-api-key'] !== script.key) {
      const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: 'API_KEY_INVALID' }];
      return fail(response, 400, 'API key not valid. Please pass a valid API key.', details);
    }
    if (![...TEXT_MODELS, ...VOICE_MODELS].includes(model)) {
      return fail(response, 404, `models/${model} is not found for API version v1beta.`);
    }
    const { data, error } = generate.safeParse(body);
    const fault = data ? faultIn(model, data.generationConfig, request) : z.prettifyError(error);
    if (!data || fault) {
      script.refusals.push(String(fault));
      return fail(response, 400, String(fault));
    }
    const textOf = (turn?: z.infer<typeof content>) => turn?.parts.map(({ text }) => text).join('') ?? '';
    const { responseModalities, responseJsonSchema: schema } = data.generationConfig;
    const asked: ModelRequest = {
      kind: responseModalities ? 'speech' : schema ? 'verdict' : 'talk',
      model,
      system: textOf(data.systemInstruction),
      messages: data.contents.map((turn) => ({
        role: turn.role === 'user' ? 'user' : 'assistant',
        text: textOf(turn),
      })),
      text: textOf(data.contents.at(-1)),
      schema,
      body,
      headers: request.headers,
    };
    return answer(script, asked, method !== 'generateContent', response);
  };
}
