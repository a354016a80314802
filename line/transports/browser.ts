import {
  AUDIO_HEADER_BYTES,
  BROWSER_PROTOCOL,
  type ClientMessage,
  clientMessage,
  type ServerMessage,
} from '../browser.js';
import { type FromFarEnd, MAX_MESSAGE_BYTES, type ToFarEnd, type Translator, type WireMessage } from '../transport.js';
import { readJson, TOO_LARGE } from './json-message.js';

export class BrowserTranslator implements Translator {
  readonly transport = 'browser';
  readonly codec = 'PCMU';
  readonly started = true;
  readonly displays = true;

  /** `resume` is the address that the page is told to come back to after a drop. */
  constructor(private readonly identity: { call: string; resume: string }) {}

  read(message: WireMessage): FromFarEnd | undefined {
    if (typeof message === 'string') return readJson(message, clientMessage, translate);
    if (message.length > MAX_MESSAGE_BYTES) return TOO_LARGE;
    if (message.length <= AUDIO_HEADER_BYTES) {
      return { type: 'malformed', message: 'An audio frame needs a four-byte position, then mu-law samples.' };
    }
    const position = new DataView(message.buffer, message.byteOffset).getUint32(0);
    return { type: 'audio', audio: message.subarray(AUDIO_HEADER_BYTES), codec: 'PCMU', position };
  }

  write(message: ToFarEnd): WireMessage {
    if (message.type === 'audio') return message.audio;
    const json: ServerMessage =
      message.type === 'ready' ? { type: 'ready', protocol: BROWSER_PROTOCOL, ...this.identity } : message;
    return JSON.stringify(json);
  }
}

function translate(message: ClientMessage): FromFarEnd {
  return message.type === 'key' || message.type === 'text' ? { ...message, id: message.id?.toString() } : message;
}
