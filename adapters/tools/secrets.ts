import { isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import { MASK, openValues, type Vault } from '../../engine/sealed.js';

/** Shorter values turn up inside other text by chance, so they are hidden only where they stand alone. */
const SHORTEST_SEALED_CHARS = 3;
const SHORTEST_ENV_CHARS = 6;

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The secrets that one attempt has seen, so that none of them gets back into a history or a log. */
export class Secrets {
  /** Each spelling of a secret, and what stands for it in a result. */
  private readonly standIns = new Map<string, string>();

  constructor(private readonly vault: Vault) {}

  open(data: JsonObject): JsonObject {
    for (const [token] of JSON.stringify(data).matchAll(/⟦sealed:[\w.-]+⟧/g)) {
      const value = openValues(this.vault, token);
      if (typeof value === 'string' || typeof value === 'number') this.add(String(value), token);
    }
    return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, openValues(this.vault, value)]));
  }

  addEnv(value: string | undefined): void {
    if (value !== undefined && value.length >= SHORTEST_ENV_CHARS) this.add(value, MASK);
  }

  /** For an error or a log line. */
  mask(text: string): string {
    return this.replace(text, () => MASK);
  }

  /** For a result. An echoed value is sealed again, so the flow can still speak it or pass it on. */
  reseal(value: Json): Json {
    if (this.standIns.size === 0) return value;
    if (typeof value === 'number') return this.standIns.get(String(value)) ?? value;
    if (typeof value === 'string') return this.replace(value, (found) => this.standIns.get(found) ?? MASK);
    if (Array.isArray(value)) return value.map((item) => this.reseal(item));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.mask(key), this.reseal(item)]));
  }

  private add(text: string, standIn: string): void {
    if (text === '') return;
    const asForm = new URLSearchParams({ v: text }).toString().slice('v='.length);
    for (const spelling of [asForm, asForm.replaceAll('+', '%20'), JSON.stringify(text).slice(1, -1)]) {
      this.standIns.set(spelling, MASK);
    }
    this.standIns.set(text, standIn);
  }

  private replace(text: string, standIn: (found: string) => string): string {
    if (this.standIns.has(text)) return standIn(text);
    const spellings = [...this.standIns.keys()].filter(({ length }) => length >= SHORTEST_SEALED_CHARS);
    if (spellings.length === 0) return text;
    const longestFirst = spellings.sort((a, b) => b.length - a.length).map(literally);
    return text.replace(new RegExp(longestFirst.join('|'), 'g'), standIn);
  }
}
