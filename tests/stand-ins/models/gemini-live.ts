import { EventEmitter } from 'node:events';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import type { Script } from './script.js';

const PATH = /^\/+ws\/google\.ai\.generativelanguage\.v1beta\.GenerativeService\.BidiGenerateContent\?key=(.*)$/;
const MODEL = 'models/gemini-3.5-transcribe-live';
const LIFETIME_MS = 10 * 60_000;
const NOTICE_MS = 50_000;
/** How much of a turn it hears before its interims. */
const INTERIM_AFTER_MS = 400;

/** What to make of one turn, whatever its audio holds. A bare string is that text as both interim and final. */
export interface Hearing {
  interims?: string[];
  /** Several are sent as fragments with no flag after them, as older models do. Absent: no final ever comes. */
  final?: string | string[];
  /** Misbehaves in the middle of the turn, or when it has ended. */
  fault?: { at: 'middle' | 'end'; close?: [code: number, reason: string]; frame?: string };
}

const setupMessage = z.strictObject({
  setup: z.strictObject({
    model: z.string(),
    generationConfig: z.strictObject({ responseModalities: z.tuple([z.literal('TEXT')]) }),
    inputAudioTranscription: z.strictObject({
      languageCodes: z.array(z.string()).optional(),
      customVocabulary: z.array(z.string().min(1)).max(1000).default([]),
      mode: z.enum(['VERBATIM', 'SMART']).optional(),
    }),
    realtimeInputConfig: z.strictObject({ automaticActivityDetection: z.strictObject({ disabled: z.literal(true) }) }),
  }),
});
const audio = z.strictObject({ data: z.base64(), mimeType: z.string().regex(/^audio\/pcm;rate=\d+$/) });
const signal = z.strictObject({}).optional();
const inputMessage = z.strictObject({
  realtimeInput: z.strictObject({ audio: audio.optional(), activityStart: signal, activityEnd: signal }),
});

export interface LiveSession {
  socket: WebSocket;
  vocabulary: string[];
  /** The milliseconds of audio in each turn. */
  turns: number[];
  send(message: unknown): void;
}

/** The transcriber, with the client marking each turn. Emits `ready` and `closed` with the session. */
export class LiveStandIn extends EventEmitter {
  readonly sessions: LiveSession[] = [];
  /** Upgrades the socket and then says nothing, not even that setup is complete. */
  mute = false;
  /** How long a connection lasts, and how much warning is given. With 0, none is. */
  lifetime = { ms: LIFETIME_MS, noticeMs: NOTICE_MS };
  private readonly hearings: (Hearing | string)[] = [];
  private readonly sockets = new WebSocketServer({ noServer: true });

  constructor(
    server: Server,
    private readonly script: Script,
  ) {
    super();
    server.on('upgrade', (request, stream, head) => {
      const key = PATH.exec(request.url ?? '')?.[1];
      if (key === undefined) stream.end('HTTP/1.1 404 Not Found\r\n\r\n');
      else this.sockets.handleUpgrade(request, stream, head, (socket) => this.accept(socket, key));
    });
  }

  /** Queues what the next turns are heard as. A turn with nothing queued is heard as no words. */
  hear(...hearings: (Hearing | string)[]): void {
    this.hearings.push(...hearings);
  }

  get open(): LiveSession[] {
    return this.sessions.filter(({ socket }) => socket.readyState === socket.OPEN);
  }

  close(): void {
    for (const socket of this.sockets.clients) socket.terminate();
  }

  private refuse(socket: WebSocket, reason: string): void {
    this.script.refusals.push(reason);
    socket.close(1007, reason.replace(/[^ -~]/g, '').slice(0, 123));
  }

  private accept(socket: WebSocket, key: string): void {
    socket.on('error', () => {});
    socket.once('message', (frame) => {
      if (this.mute) return;
      if (key !== this.script.key) return socket.close(1007, 'API key not valid. Please pass a valid API key.');
      const { data, error } = setupMessage.safeParse(JSON.parse(String(frame)));
      if (!data) return this.refuse(socket, z.prettifyError(error));
      if (data.setup.model !== MODEL)
        return socket.close(1008, `${data.setup.model} is not found for API version v1beta`);
      const send = (message: unknown) => socket.send(Buffer.from(JSON.stringify(message)));
      const session = { socket, vocabulary: data.setup.inputAudioTranscription.customVocabulary, turns: [], send };
      this.sessions.push(session);
      this.age(session);
      // Whatever was sent along with the setup is discarded, as the service does.
      setImmediate(() => {
        this.transcribe(session);
        send({ setupComplete: {} });
        this.emit('ready', session);
      });
    });
  }

  private age(session: LiveSession): void {
    const { ms, noticeMs } = this.lifetime;
    const warn = () => noticeMs > 0 && session.send({ goAway: { timeLeft: `${noticeMs / 1000}s` } });
    const expire = () => session.socket.close(1008, 'The connection has reached its time limit.');
    const timers = [setTimeout(warn, ms - noticeMs), setTimeout(expire, ms)];
    session.socket.on('close', () => {
      timers.forEach(clearTimeout);
      this.emit('closed', session);
    });
  }

  private transcribe({ socket, turns, send }: LiveSession): void {
    let turn: (Hearing & { ms: number; halfway: boolean }) | undefined;
    const misbehaves = (at: 'middle' | 'end') => {
      if (turn?.fault?.at !== at) return false;
      if (turn.fault.frame !== undefined) socket.send(turn.fault.frame);
      if (turn.fault.close) socket.close(...turn.fault.close);
      return Boolean(turn.fault.close);
    };
    socket.on('message', (frame) => {
      const { data, error } = inputMessage.safeParse(JSON.parse(String(frame)));
      if (!data) return this.refuse(socket, z.prettifyError(error));
      const { audio, activityStart, activityEnd } = data.realtimeInput;
      if (Boolean(activityStart) === Boolean(turn))
        return this.refuse(socket, 'Input is out of order with its activity.');
      if (!turn) {
        const next = this.hearings.shift() ?? { final: '' };
        turn = { ...(typeof next === 'string' ? { interims: [next], final: next } : next), ms: 0, halfway: false };
      }
      if (audio) turn.ms += (Buffer.byteLength(audio.data, 'base64') * 500) / Number(audio.mimeType.split('=')[1]);
      if (!turn.halfway && (activityEnd || turn.ms >= INTERIM_AFTER_MS)) {
        turn.halfway = true;
        for (const text of turn.interims ?? []) send({ serverContent: { interimInputTranscription: { text } } });
        if (misbehaves('middle')) return;
      }
      if (!activityEnd || misbehaves('end')) return;
      const { final, ms } = turn;
      turns.push(ms);
      turn = undefined;
      for (const text of [final || []].flat()) send({ serverContent: { inputTranscription: { text } } });
      if (typeof final === 'string') send({ serverContent: { generationComplete: true } });
    });
  }
}
