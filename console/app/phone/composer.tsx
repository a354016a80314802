import { SendHorizontal } from 'lucide-react';
import { MAX_TYPED_CHARS } from './phone.js';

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
      <button type="submit" disabled={disabled}>
        <SendHorizontal size={15} /> Say
      </button>
    </form>
  );
}
