// <script src="https://RIFF/embed.js" defer></script> and <riff-call flow="NAME">Call us</riff-call>
import type { ErrorReply, PhoneTicket } from '../../api/types.js';
import { describePhone, inCall, KEYS, MAX_TYPED_CHARS, Phone } from '../phone/phone.js';
import css from './call-button.css?inline';

const script = document.currentScript;
const server = script instanceof HTMLScriptElement ? new URL(script.src).origin : location.origin;

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.part.value = part;
  made.append(...children);
  return made;
}

async function dial(flow: string): Promise<PhoneTicket> {
  const response = await fetch(new URL('/phone/calls', server), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ flow }),
  }).catch(() => {
    throw new Error('This line cannot be reached from here just now.');
  });
  if (response.ok) return response.json();
  const reply: ErrorReply | undefined = await response.json().catch(() => undefined);
  throw new Error(reply?.error?.message ?? 'This line is not taking calls just now.');
}

class CallButton extends HTMLElement {
  readonly #phone = new Phone(server);

  constructor() {
    super();
    const phone = this.#phone;
    const start = () => phone.call(() => dial(this.getAttribute('flow') ?? ''));
    const call = element('button', 'button', { onclick: start }, element('slot', 'label', {}, 'Call'));
    const hangUp = element('button', 'hang-up', { onclick: () => phone.hangUp() }, 'Hang up');
    const mute = element('button', 'mute', { onclick: () => phone.toggleMicrophone() });
    const status = element('p', 'status');
    const caption = element('p', 'caption', { role: 'log' });
    const error = element('p', 'error', { role: 'alert' });
    const keys = KEYS.map((key) => element('button', 'key', { onclick: () => phone.press(key) }, key));
    const keypad = element('div', 'keypad', { role: 'group', ariaLabel: 'Keypad' }, ...keys);
    const panel = element('div', 'panel', { hidden: true }, status, caption, keypad, this.#typingBox(), mute, hangUp);

    // A constructed sheet needs no exception in the host page's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sheet];
    root.append(call, panel, error);

    phone.subscribe(() => {
      const view = phone.view();
      const moveFocus = root.activeElement !== null && call.hidden !== inCall(view);
      call.hidden = inCall(view);
      panel.hidden = !inCall(view);
      if (moveFocus) (inCall(view) ? hangUp : call).focus();
      const refused = view.microphone === 'refused' ? '. No microphone: use the keys, or type.' : '';
      status.textContent = describePhone(view) + refused;
      const said = view.captions.findLast(({ who }) => who === 'riff')?.text ?? '';
      if (caption.textContent !== said) caption.textContent = said;
      mute.textContent = view.microphone === 'on' ? 'Mute' : 'Unmute';
      error.textContent = view.error ?? '';
    });
  }

  disconnectedCallback(): void {
    this.#phone.hangUp();
  }

  #typingBox(): HTMLFormElement {
    const label = 'Type instead of speaking';
    const input = element('input', 'input', { placeholder: label, ariaLabel: label, maxLength: MAX_TYPED_CHARS });
    const form = element('form', 'form', {}, input);
    input.oninput = () => this.#phone.typing();
    form.onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim()) this.#phone.say(input.value);
      form.reset();
    };
    return form;
  }
}

if (!customElements.get('riff-call')) customElements.define('riff-call', CallButton);
