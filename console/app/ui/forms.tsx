import { Download } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { download } from '../api.js';
import { Button, type ButtonProps } from './button.js';
import { messageOf } from './format.js';
import { Notice } from './states.js';

/** Something a person sets off, with whether it is running and why it last failed. */
export function useTask() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  async function run(work: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setError(null);
    try {
      await work();
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  }
  return { busy, run, failure: error && <Notice tone="bad">{error}</Notice> };
}

export function DownloadButton({ path, filename, label }: { path: string; filename: string; label: string }) {
  const { busy, run, failure } = useTask();
  return (
    <>
      {failure}
      <Button icon={Download} label={label} disabled={busy} onClick={() => run(() => download(path, filename))} />
    </>
  );
}

export function Input({ label, ...input }: { label: string } & ComponentProps<'input'>) {
  return (
    <label>
      {label} <input {...input} />
    </label>
  );
}

export function TextArea({ label, ...area }: { label: string } & ComponentProps<'textarea'>) {
  return (
    <label>
      {label} <textarea {...area} />
    </label>
  );
}

/** A name, or a value and its text. */
export type Option = string | [value: string, text: string];

export function Select({ options, ...select }: { options: Option[] } & ComponentProps<'select'>) {
  const pairs = options.map((option) => (typeof option === 'string' ? [option, option] : option));
  return (
    <select {...select}>
      {pairs.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ label, ...select }: { label: string } & ComponentProps<typeof Select>) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: `Select` draws one.
    <label>
      {label} <Select {...select} />
    </label>
  );
}

const NAME_KEY = 'riff.name';

/** Everyone shares one token, so a person signs what they do. The name is asked for once and remembered. */
export function SignedNote({ required = false }) {
  return (
    <>
      <TextArea
        label={required ? 'Note' : 'Note (optional)'}
        name="note"
        rows={3}
        maxLength={1000}
        required={required}
      />
      <Input
        label="Your name"
        name="by"
        required
        maxLength={100}
        autoComplete="name"
        defaultValue={localStorage.getItem(NAME_KEY) ?? ''}
        onChange={(event) => localStorage.setItem(NAME_KEY, event.target.value)}
      />
    </>
  );
}

export const NumberField = ({ name }: { name: string }) => (
  <Input label="Number" name={name} type="tel" placeholder="+12025550100" required />
);

/** Reads a form's field as text. */
export type Fields = (name: string) => string;

/** An empty field is an empty object. */
export function jsonField(field: Fields, name: string) {
  try {
    return JSON.parse(field(name) || '{}');
  } catch (error) {
    throw new Error(`The ${name} must be JSON, such as {"name": "Ada"}. ${messageOf(error)}`);
  }
}

interface DialogProps {
  title: string;
  /** What will happen, above the fields. */
  about?: string;
  confirm: string;
  dangerous?: boolean;
  onConfirm: (field: Fields) => Promise<unknown>;
  children?: ReactNode;
}

function Dialog({
  title,
  about,
  confirm,
  dangerous,
  onConfirm,
  onClose,
  children,
}: DialogProps & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { busy, run, failure } = useTask();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={heading}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          run(async () => {
            await onConfirm((name) => String(form.get(name) ?? '').trim());
            dialog.current?.close();
          });
        }}
      >
        <h2 id={heading}>{title}</h2>
        {about && <p className="muted">{about}</p>}
        {children}
        {failure}
        <footer className="row">
          <Button label="Back" onClick={() => dialog.current?.close()} />
          <Button label={confirm} type="submit" className={dangerous ? 'danger solid' : 'primary'} disabled={busy} />
        </footer>
      </form>
    </dialog>
  );
}

/** A button that asks before it acts. Its children are the question's fields. */
export function DialogButton(props: DialogProps & Pick<ButtonProps, 'icon' | 'label' | 'className'>) {
  const { icon, label, className = props.dangerous ? 'danger' : '' } = props;
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={icon} label={label} className={className} onClick={() => setOpen(true)} />
      {open && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
