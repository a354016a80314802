import { Button } from '../ui/button.js';
import { Input } from '../ui/forms.js';
import { Notice } from '../ui/states.js';
import { setToken } from './token.js';

export function Brand() {
  return (
    <div className="brand">
      <img src="/favicon.svg" alt="" width={26} height={26} /> Riff
    </div>
  );
}

export function SignIn({ refused }: { refused: boolean }) {
  return (
    <main className="card sign-in">
      <title>Sign in · Riff</title>
      <form className="stack" action={(form) => setToken(String(form.get('token')).trim())}>
        <Brand />
        <h1>Sign in</h1>
        <p className="muted">
          Open the link that <code>riff dev</code> printed, or paste the value of <code>RIFF_TOKEN</code>.
        </p>
        {refused && <Notice tone="bad">That token was not accepted.</Notice>}
        <Input
          label="Token"
          name="token"
          type="password"
          autoComplete="current-password"
          pattern="\s*[!-~]+\s*"
          required
        />
        <Button label="Sign in" type="submit" className="primary" />
      </form>
    </main>
  );
}
