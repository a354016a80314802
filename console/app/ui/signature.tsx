const NAME_KEY = 'riff.name';

/** Everyone shares one token, so a person signs what they do. The name is asked for once and remembered. */
export function Signature() {
  return (
    <label>
      Your name
      <input
        name="by"
        required
        maxLength={100}
        autoComplete="name"
        defaultValue={localStorage.getItem(NAME_KEY) ?? ''}
        onChange={(event) => localStorage.setItem(NAME_KEY, event.target.value)}
      />
    </label>
  );
}

export function NoteField({ required = false }) {
  return (
    <label>
      {required ? 'Note' : 'Note (optional)'}
      <textarea name="note" rows={3} maxLength={1000} required={required} />
    </label>
  );
}
