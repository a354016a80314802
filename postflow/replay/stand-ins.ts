import { isJsonObject, type Json } from '../../engine/json.js';
import type { Plan, SlotType } from '../../engine/plan/plan.js';
import { sampleAddress, writeAddress } from '../../engine/values/address.js';
import { sampleCode, sayCode } from '../../engine/values/code.js';

/** Counts, prices and times are smaller; account and phone numbers are not. */
const LARGEST_PLAIN_NUMBER = 9999;
const INTRODUCTION = /\b(my name is|name's|this is|i am|i'm|it's for|call me)(\s+\p{L}+){1,2}/giu;
const DIGIT_WORDS = /\b((zero|oh|one|two|three|four|five|six|seven|eight|nine|double)\b[\s,-]*){3,}/gi;

/** Replaces what could identify a person with made-up values: the same for the same, so that comparisons still hold. */
export class StandIns {
  private readonly replaced = new Map<string, string>();
  /** Text that the flow's author wrote is nobody's personal detail. */
  private readonly flowText: string;

  constructor(private readonly plan: Plan) {
    this.flowText = JSON.stringify(plan);
  }

  private once(original: string, make: (count: number) => string): string {
    const made = this.replaced.get(original) ?? make(this.replaced.size + 1);
    this.replaced.set(original, made);
    return made;
  }

  /** From the range that is reserved for fiction. */
  phone(original: string): string {
    return this.once(original, (count) => `+120255501${String(count % 100).padStart(2, '0')}`);
  }

  private digits(original: string): string {
    return this.once(original, (count) => [...original].map((_digit, index) => ((count + index) % 9) + 1).join(''));
  }

  /** What a made-up caller would say for a slot. */
  answer(shape: SlotType, value: Json): string {
    const original = String(value);
    switch (shape.type) {
      case 'phone':
        return this.phone(original);
      case 'digits':
        return this.digits(original);
      case 'code':
        return sayCode(
          shape,
          this.once(original, (count) => sampleCode(shape, count)),
        );
      case 'address':
        return this.once(JSON.stringify(value), (count) =>
          writeAddress({ ...sampleAddress(this.plan.language), street: `${count} Example Street` }),
        );
      case 'name':
        return this.once(original, () => 'Pat Example');
      case 'email':
        return this.once(original, (count) => `caller${count}@example.com`);
      case 'text':
        return this.once(original, (count) => `sample words ${count}`);
      case 'date':
        return shape.range === 'future' ? original : this.once(original, () => '1980-01-15');
      case 'yes_no':
        return value ? 'yes' : 'no';
      default:
        return original.replaceAll('_', ' ');
    }
  }

  /** Words said at a menu are what the scenario tests, so only what looks personal is taken out of them. */
  words(said: string): string {
    const known = [...this.replaced].reduce(
      (text, [original, made]) => (original.length > 2 ? text.replaceAll(original, made) : text),
      said,
    );
    return known
      .replace(/\S+@\S+/g, 'caller@example.com')
      .replace(/\d[\d\s().-]+\d/g, (number) => number.replace(/\d/g, '5'))
      .replace(DIGIT_WORDS, 'five five five ')
      .replace(INTRODUCTION, '$1 someone');
  }

  /** A tool's answer, keeping only its shape, its small numbers and the words that the flow itself has. */
  data(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    if (isJsonObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.data(item)]));
    if (typeof value === 'number')
      return Math.abs(value) > LARGEST_PLAIN_NUMBER ? Number(this.digits(String(Math.round(value)))) : value;
    if (typeof value !== 'string') return value;
    if (/^\+\d{7,}$/.test(value)) return this.phone(value);
    if (/^\d{3,}$/.test(value)) return this.digits(value);
    return (
      this.replaced.get(value) ??
      (this.flowText.includes(value) ? value : this.once(value, (count) => `sample ${count}`))
    );
  }
}
