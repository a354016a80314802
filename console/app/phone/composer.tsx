import { SendHorizontal } from 'lucide-react';
import { Button } from '../ui/button.js';
import { useKeys } from '../ui/use-keys.js';
import { KEYS, MAX_TYPED_CHARS } from './phone.js';

/** While it is on, the keyboard's digits, star and pound press the phone's keys. */
export function useKeypad(on: boolean, press: (key: string) => void): void {
  useKeys((key) => {
    if (on && KEYS.includes(key)) press(key);
    return on && KEYS.includes(key);
  });
}

const LABEL = 'Type instead of speaking';

interface ComposerProps {
  disabled: boolean;
  onSay(text: string): void;
  onTyping?(): void;
}

export function Composer({ disabled, onSay, onTyping }: ComposerProps) {
  return (
    <form
      className="row grow"
      onSubmit={(event) => {
        event.preventDefault();
        const text = String(new FormData(event.currentTarget).get('text')).trim();
        event.currentTarget.reset();
        if (text) onSay(text);
      }}
    >
      <input
        className="grow"
        name="text"
        aria-label={LABEL}
        placeholder={LABEL}
        autoComplete="off"
        maxLength={MAX_TYPED_CHARS}
        disabled={disabled}
        onInput={onTyping}
      />
      <Button icon={SendHorizontal} label="Say" type="submit" disabled={disabled} />
    </form>
  );
}
