import {
  AudioTranscriptionConfigMode,
  type LiveSendRealtimeInputParameters,
  Modality,
  type Session,
} from '@google/genai';
import { WebSocket } from 'ws';
import { z } from 'zod';
import { LINE_RATE } from '../../engine/audio/g711.js';
import { ModelError, type ModelErrorKind } from '../models/model-error.js';
import { messageOf } from '../user-error.js';
import type { GeminiClient, SocketFactory } from './client.js';

/** Setup takes 0.3 to 1.4 s on the real service. The SDK would wait for ever. */
const SETUP_LIMIT_MS = 3000;
/** Some ten seconds of audio that the network has not taken. */
const MAX_UNSENT_BYTES = 256 * 1024;
const MAX_FRAME_BYTES = 1024 * 1024;

export interface LiveSetup {
  language: string;
  vocabulary: string[];
}

export interface TranscriptEvents {
  /** The whole utterance so far. */
  onInterim?(text: string): void;
  /** The final text, or with older models a piece of it. */
  onText?(text: string): void;
  onComplete?(): void;
  /** At most once, and never after `close`. */
  onLost(error: ModelError): void;
}

interface LiveEvents extends TranscriptEvents {
  onReady(): void;
  onGoAway?(): void;
}

const words = z.object({ text: z.string().default(''), finished: z.boolean().optional() }).optional();
const serverMessage = z.object({
  goAway: z.unknown().optional(),
  serverContent: z
    .object({
      interimInputTranscription: words,
      inputTranscription: words,
      generationComplete: z.boolean().optional(),
      turnComplete: z.boolean().optional(),
    })
    .optional(),
});

function parseFrame(frame: string): z.infer<typeof serverMessage> | undefined {
  try {
    return serverMessage.parse(JSON.parse(frame));
  } catch {
    return undefined;
  }
}

/** Every failure is a close frame, and one code covers several causes. */
function kindOf(code: number, reason: string): ModelErrorKind {
  if (/api.?key|credential|unauthenticated|permission|token/i.test(reason)) return 'bad_key';
  if (/quota|exhausted/i.test(reason)) return 'quota';
  if (/not found|not supported/i.test(reason)) return 'unknown_model';
  return code === 1007 ? 'refused' : 'unavailable';
}

/** One socket to the transcriber, on which Riff, not the model, says where each utterance begins and ends. */
export class LiveConnection {
  private socket?: WebSocket;
  private session?: Session;
  /** The service discards whatever comes before it has finished setting up. */
  private readonly early: LiveSendRealtimeInputParameters[] = [];
  private readonly setupTimer = setTimeout(
    () => this.lose('slow', `The transcriber was not ready within ${SETUP_LIMIT_MS} ms.`),
    SETUP_LIMIT_MS,
  );
  private closed = false;

  constructor(
    private readonly client: GeminiClient,
    { language, vocabulary }: LiveSetup,
    private readonly events: LiveEvents,
  ) {
    const config = {
      responseModalities: [Modality.TEXT],
      inputAudioTranscription: {
        languageCodes: [language],
        mode: AudioTranscriptionConfigMode.VERBATIM,
        ...(vocabulary.length > 0 && { customVocabulary: vocabulary }),
      },
      realtimeInputConfig: { automaticActivityDetection: { disabled: true } },
    };
    client
      .liveOver(this.sockets())
      .connect({ model: client.endpoint.model, config, callbacks: { onmessage: () => {} } })
      .then((session) => this.ready(session))
      .catch((error) => this.lose('unavailable', messageOf(error)));
  }

  send(input: LiveSendRealtimeInputParameters): void {
    if (this.closed) return;
    if (!this.session) this.early.push(input);
    else if ((this.socket?.bufferedAmount ?? 0) <= MAX_UNSENT_BYTES) this.session.sendRealtimeInput(input);
    else this.lose('slow', 'The transcriber stopped taking audio.');
  }

  audio(samples: Int16Array): void {
    const data = Buffer.from(samples.buffer, samples.byteOffset, samples.byteLength).toString('base64');
    this.send({ audio: { data, mimeType: `audio/pcm;rate=${LINE_RATE}` } });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.setupTimer);
    this.socket?.close(1000);
  }

  private sockets(): SocketFactory {
    return {
      create: (url, headers, { onopen, onmessage }) => ({
        connect: () => {
          const socket = new WebSocket(url, { headers, maxPayload: MAX_FRAME_BYTES });
          this.socket = socket;
          socket.on('open', onopen);
          socket.on('error', (error) => this.lose('unavailable', error.message));
          socket.on('close', (code, reason) => {
            this.lose(kindOf(code, String(reason)), `Closed with code ${code}: ${String(reason) || 'no reason'}`);
          });
          socket.on('message', (frame) => {
            const data = String(frame);
            if (this.receive(data)) onmessage({ data });
          });
        },
        send: (message) => this.socket?.send(message),
        close: () => this.close(),
      }),
    };
  }

  private ready(session: Session): void {
    if (this.closed) return;
    clearTimeout(this.setupTimer);
    this.session = session;
    for (const input of this.early.splice(0)) session.sendRealtimeInput(input);
    this.events.onReady();
  }

  /** True if the frame is fit to pass on to the SDK, which needs it to see that setup is complete. */
  private receive(frame: string): boolean {
    if (this.closed) return false;
    const message = parseFrame(frame);
    if (!message) {
      // The frame is left out of the error, since it may hold the caller's words.
      this.lose('bad_reply', 'The transcriber sent a message that could not be read.');
      return false;
    }
    const { goAway, serverContent = {} } = message;
    const { interimInputTranscription: interim, inputTranscription: final } = serverContent;
    if (interim) this.events.onInterim?.(interim.text);
    if (final) this.events.onText?.(final.text);
    if (serverContent.generationComplete || serverContent.turnComplete || final?.finished) this.events.onComplete?.();
    if (goAway) this.events.onGoAway?.();
    return true;
  }

  private lose(kind: ModelErrorKind, message: string): void {
    if (this.closed) return;
    this.close();
    this.socket?.terminate();
    this.events.onLost(new ModelError(kind, message, this.client.endpoint));
  }
}
