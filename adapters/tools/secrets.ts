import { isJsonObject, type Json, type JsonObject, mapValues } from '../../engine/json.js';
import { MASK, openValues, seal, type Vault } from '../../engine/sealed.js';

/** Shorter values turn up inside other text by chance, so they are hidden only where they stand alone. */
const SHORTEST_SEALED_CHARS = 3;
const SHORTEST_ENV_CHARS = 6;

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function replaceAll(text: string, spellings: string[], standIn: (found: string) => string): string {
  if (spellings.includes(text)) return standIn(text);
  const longestFirst = spellings
    .filter(({ length }) => length >= SHORTEST_SEALED_CHARS)
    .sort((a, b) => b.length - a.length);
  return longestFirst.length === 0
    ? text
    : text.replace(new RegExp(longestFirst.map(literally).join('|'), 'g'), standIn);
}

/** The secrets that one attempt has seen, so that none of them gets back into a history or a log. */
export class Secrets {
  private readonly spellings = new Set<string>();
  /** What stands for a spelling in a result. */
  private readonly standIns = new Map<string, string>();

  constructor(private readonly vault: Vault) {}

  open(data: JsonObject): JsonObject {
    for (const [token] of JSON.stringify(data).matchAll(/⟦sealed:[\w.-]+⟧/g)) {
      const value = openValues(this.vault, token);
      if (typeof value === 'string' || typeof value === 'number') this.add(String(value), token);
    }
    return mapValues(data, (value) => openValues(this.vault, value));
  }

  /** What an author's own code returns, it returns on purpose: a number to transfer to, say. */
  addEnv(value: string | undefined, { mayBeReturned = false } = {}): void {
    if (value !== undefined && value.length >= SHORTEST_ENV_CHARS) this.add(value, mayBeReturned ? undefined : MASK);
  }

  seal(value: string, callId: string | null): string {
    return seal(this.vault, callId ?? '', { value, spoken: '' });
  }

  /** For an error or a log line. */
  mask(text: string): string {
    return replaceAll(text, [...this.spellings], () => MASK);
  }

  /** For a result. An echoed value is sealed again, so the flow can still speak it or pass it on. */
  reseal(value: Json): Json {
    if (this.standIns.size === 0) return value;
    if (typeof value === 'number') return this.standIns.get(String(value)) ?? value;
    if (typeof value === 'string')
      return replaceAll(value, [...this.standIns.keys()], (found) => this.standIns.get(found) ?? MASK);
    if (Array.isArray(value)) return value.map((item) => this.reseal(item));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.mask(key), this.reseal(item)]));
  }

  private add(text: string, standIn: string | undefined): void {
    if (text === '') return;
    const asForm = new URLSearchParams({ v: text }).toString().slice('v='.length);
    for (const spelling of [asForm, asForm.replaceAll('+', '%20'), JSON.stringify(text).slice(1, -1), text]) {
      this.spellings.add(spelling);
      if (standIn) this.standIns.set(spelling, spelling === text ? standIn : MASK);
    }
  }
}
