import { type Json, mapStrings } from './json.js';
import { DEFAULT_TAG, speakingOf } from './languages/speaking.js';
import { addressOf, isAddress, writeAddress } from './values/address.js';

/**
 * A sensitive value travels as a token, `⟦sealed:…⟧`, which templates copy like any text. Only a holder of the key
 * can open one: the gateway to speak it, and an activity to hand it to a tool.
 */
export interface Vault {
  /** URL-safe text. The same text under the same `scope` (a call's id) gives the same result, so values compare. */
  encrypt(text: string, scope: string): string;
  decrypt(ciphertext: string): string;
}

export const MASK = '••••';
const TOKEN = /⟦sealed:([\w.-]+)(:back)?⟧/g;
const ONE_TOKEN = /^⟦sealed:([\w.-]+)⟧$/;

interface Contents {
  value: Json;
  spoken: string;
  /** How a read-back says it, where that differs. */
  readBack?: string;
}

const open = (vault: Vault, ciphertext: string): Contents => JSON.parse(vault.decrypt(ciphertext));

export function seal(vault: Vault, scope: string, contents: Contents): string {
  return `⟦sealed:${vault.encrypt(JSON.stringify(contents), scope)}⟧`;
}

export const hasSealed = (text: string): boolean => text.includes('⟦sealed:');

/** For tools: a string that is one token gets its value's type back. */
export function openValues(vault: Vault, data: Json): Json {
  return mapStrings(data, (text) => {
    const whole = ONE_TOKEN.exec(text)?.[1];
    if (whole) return open(vault, whole).value;
    return text.replace(TOKEN, (_token, ciphertext: string) => {
      const { value } = open(vault, ciphertext);
      return isAddress(value) ? writeAddress(addressOf(value)) : String(value);
    });
  });
}

/** The same tokens, to be spoken as a read-back says them. */
export const forReadBack = (text: string): string => text.replace(TOKEN, '⟦sealed:$1:back⟧');

export function openSpeech(vault: Vault, text: string, language = DEFAULT_TAG): string {
  const opened = text.replace(TOKEN, (_token, ciphertext: string, back: string | undefined) => {
    const { spoken, readBack = spoken } = open(vault, ciphertext);
    return back ? readBack : spoken;
  });
  return speakingOf(language).amountsIn(opened);
}

export const maskText = (text: string): string => (hasSealed(text) ? text.replace(TOKEN, MASK) : text);

export const maskValues = <T extends Json>(data: T): T => mapStrings(data, maskText) as T;
