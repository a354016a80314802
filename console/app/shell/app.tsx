import { Compass } from 'lucide-react';
import { SWRConfig } from 'swr';
import { Link, Route, Switch, useLocation } from 'wouter';
import type { Session } from '../../api/types.js';
import { useApi } from '../api.js';
import { CallPage } from '../call/call-page.js';
import { CallsPage } from '../call/calls-page.js';
import { FlowPage } from '../flow/flow-page.js';
import { FlowsPage } from '../flow/flows-page.js';
import { PhonePage } from '../phone/phone-page.js';
import { Ringing } from '../phone/ringing.js';
import { CandidatePage } from '../quality/candidate-page.js';
import { CandidatesPage } from '../quality/candidates-page.js';
import { QualityPage } from '../quality/quality-page.js';
import { DoNotCallPage } from '../queue/do-not-call-page.js';
import { QueuePage } from '../queue/queue-page.js';
import { Empty, ErrorBoundary, Loaded } from '../ui/states.js';
import { SessionContext } from './session.js';
import { Sidebar } from './sidebar.js';
import { SignIn } from './sign-in.js';
import { useToken } from './token.js';

function Pages() {
  const [path] = useLocation();
  return (
    <ErrorBoundary key={path}>
      <Switch>
        <Route path="/" component={PhonePage} />
        <Route path="/calls" component={CallsPage} />
        <Route path="/calls/:id">{({ id }) => <CallPage id={id} />}</Route>
        <Route path="/flows" component={FlowsPage} />
        <Route path="/flows/:name">{({ name }) => <FlowPage name={name} />}</Route>
        <Route path="/queue" component={QueuePage} />
        <Route path="/queue/do-not-call" component={DoNotCallPage} />
        <Route path="/quality" component={QualityPage} />
        <Route path="/quality/candidates" component={CandidatesPage} />
        <Route path="/quality/candidates/:id">{({ id }) => <CandidatePage id={id} />}</Route>
        <Route>
          <Empty icon={Compass} title="There is no such page">
            <Link href="/">Go to the phone</Link>
          </Empty>
        </Route>
      </Switch>
    </ErrorBoundary>
  );
}

function Console() {
  const session = useApi<Session>('/session');
  if (session.error?.status === 401) return <SignIn refused />;
  if (!session.data) return <Loaded from={session} what="the console" />;
  return (
    <SessionContext value={session.data}>
      <a className="skip button" href="#content">
        Skip to the page
      </a>
      <div className="shell">
        <Sidebar />
        <main id="content" tabIndex={-1}>
          <Pages />
        </main>
      </div>
      {session.data.role === 'operator' && <Ringing />}
    </SessionContext>
  );
}

/** What was read with one token is forgotten with it. */
const CACHE_PER_TOKEN = { provider: () => new Map() };

export function App() {
  const token = useToken();
  if (!token) return <SignIn refused={false} />;
  return (
    <SWRConfig key={token} value={CACHE_PER_TOKEN}>
      <Console />
    </SWRConfig>
  );
}
